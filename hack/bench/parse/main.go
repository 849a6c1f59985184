// Command parse parses a YAML or a Terraform file and does nothing else: the floor for any command that reads all of it.
package main

import (
	"bytes"
	"errors"
	"io"
	"log"
	"os"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"go.yaml.in/yaml/v4"
)

func main() {
	text, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if err := parse(os.Args[1], text); err != nil {
		log.Fatal(err)
	}
}

func parse(name string, text []byte) error {
	if strings.HasSuffix(name, ".tf") {
		_, diagnostics := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
		return errors.Join(diagnostics.Errs()...)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
