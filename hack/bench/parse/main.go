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
	if strings.HasSuffix(os.Args[1], ".tf") {
		if _, diagnostics := hclsyntax.ParseConfig(text, os.Args[1], hcl.InitialPos); diagnostics.HasErrors() {
			log.Fatal(diagnostics)
		}
		return
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			log.Fatal(err)
		}
	}
}
