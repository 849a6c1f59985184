package helm

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// Templates call their functions by reflection, and these have many signatures. So the wrappers here use reflection too.

var sprigFunctions = sync.OnceValue(sprig.TxtFuncMap)

// randomFunctions give another result at each call.
var randomFunctions = []string{
	"randAlphaNum", "randAlpha", "randAscii", "randNumeric", "randBytes", "randInt", "shuffle", "uuidv4", "now", "ago",
	"genPrivateKey", "genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
	"htpasswd", "bcrypt", "encryptAES",
}

// countingFunctions make as much as a number among their arguments says.
var countingFunctions = []string{"until", "untilStep", "seq", "randAlphaNum", "randAlpha", "randAscii", "randNumeric", "randBytes"}

const (
	mostCount     = 1_000_000
	mostTextBytes = 16 << 20
)

var errTooMuch = errors.New("one call of a template function exceeds the limit of 1,000,000 items or 16 MiB of text")

// dice makes a release's random values the same in each of its renders, so that a difference between two has another cause.
type dice struct {
	thrown map[throw][]reflect.Value
	// template is the one that is being rendered, and calls counts what it has called.
	template string
	calls    map[string]int
	// makesCheapKeys is for manifests that nobody will see. RSA keys would take half the time of a folder of charts.
	makesCheapKeys bool
}

// throw is one call of a random function.
type throw struct {
	template, call string
	ordinal        int
}

func newDice() *dice { return &dice{thrown: map[throw][]reflect.Value{}, calls: map[string]int{}} }

func (d *dice) start(template string) {
	d.template = template
	clear(d.calls)
}

// throwAgain gives new random values, until restore is called.
func (d *dice) throwAgain() (restore func()) {
	thrown := d.thrown
	d.thrown = map[throw][]reflect.Value{}
	return func() { d.thrown = thrown }
}

func (d *dice) remember(name string, function reflect.Value) reflect.Value {
	return reflect.MakeFunc(function.Type(), func(arguments []reflect.Value) []reflect.Value {
		call := name + fmt.Sprint(interfacesOf(arguments))
		key := throw{template: d.template, call: call, ordinal: d.calls[call]}
		d.calls[call]++
		if d.thrown[key] == nil {
			d.thrown[key] = function.Call(arguments)
		}
		return d.thrown[key]
	})
}

func interfacesOf(values []reflect.Value) (all []any) {
	for _, value := range values {
		all = append(all, value.Interface())
	}
	return all
}

// functions returns those that take the place of Helm's own.
func (d *dice) functions() template.FuncMap {
	functions := template.FuncMap{
		"repeat":  repeat,
		"indent":  indent,
		"nindent": func(spaces int, text string) string { return "\n" + indent(spaces, text) },
		"keys":    sortedKeys,
		"values":  sortedValues,
	}
	for _, name := range slices.Concat(countingFunctions, randomFunctions) {
		function := reflect.ValueOf(sprigFunctions()[name])
		if d.makesCheapKeys {
			function = withCheapKey(name, function)
		}
		if slices.Contains(countingFunctions, name) {
			function = bounded(function)
		}
		if slices.Contains(randomFunctions, name) {
			function = d.remember(name, function)
		}
		functions[name] = function.Interface()
	}
	return functions
}

// withCheapKey returns, for a function that makes an RSA key, one that makes an elliptic key. It returns any other as it is.
func withCheapKey(name string, function reflect.Value) reflect.Value {
	generateKey := sprigFunctions()["genPrivateKey"].(func(kind string) string)
	if name == "genPrivateKey" {
		return reflect.ValueOf(func(string) string { return generateKey("ecdsa") })
	}
	takingKey, isThere := sprigFunctions()[name+"WithKey"]
	if !isThere {
		return function
	}
	return reflect.MakeFunc(function.Type(), func(arguments []reflect.Value) []reflect.Value {
		return reflect.ValueOf(takingKey).Call(append(arguments, reflect.ValueOf(generateKey("ecdsa"))))
	})
}

// bounded returns a function of whole numbers that refuses a large one. A template takes a panic for an error.
func bounded(function reflect.Value) reflect.Value {
	return reflect.MakeFunc(function.Type(), func(arguments []reflect.Value) []reflect.Value {
		if function.Type().IsVariadic() {
			arguments = valuesOf(arguments[0].Interface().([]int))
		}
		if slices.ContainsFunc(arguments, func(n reflect.Value) bool { return n.Int() > mostCount || n.Int() < -mostCount }) {
			panic(errTooMuch)
		}
		return function.Call(arguments)
	})
}

func valuesOf(numbers []int) (all []reflect.Value) {
	for _, n := range numbers {
		all = append(all, reflect.ValueOf(n))
	}
	return all
}

func repeat(count int, text string) string {
	if count > mostTextBytes/max(len(text), 1) {
		panic(errTooMuch)
	}
	return strings.Repeat(text, count)
}

func indent(spaces int, text string) string {
	if spaces > mostTextBytes/(strings.Count(text, "\n")+1) {
		panic(errTooMuch)
	}
	return sprigFunctions()["indent"].(func(int, string) string)(spaces, text)
}

// sortedKeys and sortedValues give one of the orders that Helm's give at random.
func sortedKeys(dictionaries ...map[string]any) []string {
	keys := []string{}
	for _, d := range dictionaries {
		keys = append(keys, slices.Sorted(maps.Keys(d))...)
	}
	return keys
}

func sortedValues(dictionary map[string]any) []any {
	all := []any{}
	for _, key := range sortedKeys(dictionary) {
		all = append(all, dictionary[key])
	}
	return all
}
