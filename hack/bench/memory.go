//go:build linux

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	k8syaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// memorySuite measures peak memory on the largest stream, and on the same workloads as one List.
func memorySuite(in inputs) {
	stream := in.stream(50000)
	repeat(in.stream(20000), in.stream(5000), 4)
	header("Memory", "Input", "Size", "100 MiB + 1.5 × size", "patch", "lint", "explain")
	for _, c := range []struct{ name, path string }{
		{"50,000 workloads in a YAML stream", stream},
		{"The same as a List in YAML", yamlList.write(in.made+"/list.yaml", stream)},
		{"The same as a List in compact JSON", jsonList.write(in.made+"/list.json", stream)},
		{"20,000 as a List in kubectl's indented JSON", indentedJSONList.write(in.made+"/indented.json", in.stream(20000))},
	} {
		info, err := os.Stat(c.path)
		check(err)
		sizeMiB := info.Size() >> 20
		cells := []string{c.name, fmt.Sprint(sizeMiB, " MiB"), fmt.Sprint(100+sizeMiB*3/2, " MiB")}
		for _, command := range []string{patchCommand, "lint", "explain"} {
			words := append(strings.Fields("probesmith "+command), c.path)
			cells = append(cells, runOnce(words).String())
		}
		row(cells...)
	}
}

// listSyntax is how a List is written. item takes a YAML document.
type listSyntax struct {
	start, separator, end string
	item                  func(document []byte) []byte
}

var (
	yamlList         = listSyntax{start: listYAML, item: asYAMLItem}
	jsonList         = listSyntax{start: `{"apiVersion":"v1","kind":"List","items":[`, separator: ",\n", end: "]}\n", item: asJSON}
	indentedJSONList = listSyntax{start: jsonList.start, separator: jsonList.separator, end: jsonList.end, item: asIndentedJSON}
)

func asJSON(document []byte) []byte {
	text, err := yaml.YAMLToJSON(document)
	check(err)
	return text
}

func asIndentedJSON(document []byte) []byte {
	const step = "    "
	var text bytes.Buffer
	check(json.Indent(&text, asJSON(document), step+step, step))
	return text.Bytes()
}

// asYAMLItem goes through JSON, as kubectl does.
func asYAMLItem(document []byte) []byte {
	text, err := yaml.JSONToYAML(fmt.Appendf(nil, "[%s]", asJSON(document)))
	check(err)
	return text
}

// write makes a List of a stream's documents. It holds one at a time, since a child's peak memory starts at its parent's.
func (syntax listSyntax) write(path, stream string) string {
	in, err := os.Open(stream)
	check(err)
	defer in.Close()
	file, err := os.Create(path)
	check(err)
	out := bufio.NewWriter(file)
	out.WriteString(syntax.start)
	documents := k8syaml.NewYAMLReader(bufio.NewReader(in))
	for separator := ""; ; separator = syntax.separator {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		check(err)
		out.WriteString(separator)
		out.Write(syntax.item(document))
	}
	out.WriteString(syntax.end)
	check(errors.Join(out.Flush(), file.Close()))
	return path
}
