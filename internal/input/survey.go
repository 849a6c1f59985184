package input

import (
	"bytes"
	"sync"
	"sync/atomic"

	"github.com/probesmith/probesmith/internal/document"
	"github.com/probesmith/probesmith/internal/manifest"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/parallel"
	"github.com/probesmith/probesmith/internal/policy"
)

// index is what some objects say about others. It does not change after the survey.
type index struct {
	controllers map[policy.Workload]policy.Workload
	namespaces  map[string]map[string]string
	services    services
}

// keepBytes bounds the text whose trees the survey keeps, to spare a second parse.
const keepBytes = 2 << 20

// survey reads ahead in the few documents that may say something about others.
func (in *Input) survey() {
	in.index = index{controllers: map[policy.Workload]policy.Workload{}, namespaces: map[string]map[string]string{}}
	var keptBytes atomic.Int64
	var mutex sync.Mutex
	parallel.For(len(in.spans), func(i int) {
		span := &in.spans[i]
		text := span.File.Text[span.Start:span.End]
		if !bytes.Contains(text, []byte("ownerReferences")) && !hasValue(text, "Namespace") && (!in.options.Services || !hasValue(text, "Service")) {
			return
		}
		p, err := in.parse(i)
		if err != nil {
			return // Map reports it
		}
		// The first is kept whatever its size: it may be a List that holds everything.
		if keptBytes.Add(int64(len(text)))-int64(len(text)) < keepBytes {
			in.kept[i] = p
		}
		mutex.Lock()
		defer mutex.Unlock()
		for _, o := range p.objects {
			in.index.add(o)
		}
	})
	in.index.services.finish()
}

// hasValue reports whether word stands alone after a colon, as an object's kind does.
func hasValue(text []byte, word string) bool {
	for from := 0; ; from += len(word) {
		i := bytes.Index(text[from:], []byte(word))
		if i < 0 {
			return false
		}
		from += i
		after := bytes.TrimLeft(text[from+len(word):], ` "'`)
		if bytes.HasSuffix(bytes.TrimRight(text[:from], " \t\r\n\"'"), []byte(":")) && (len(after) == 0 || bytes.IndexByte([]byte("\t\r\n,}#"), after[0]) >= 0) {
			return true
		}
	}
}

func (x *index) add(o *manifest.Object) {
	switch {
	case o.Kind == "Namespace":
		x.namespaces[o.Name] = document.StringMap(document.Get(o.Node, "metadata", "labels"))
	case o.Kind == "Service" && o.Group() == "":
		x.services.add(o)
	case o.Kind != "Pod" && len(o.Pods) > 0:
		x.controllers[o.Workload] = o.Controller()
	}
}

// relate fills in what other objects say about a pod.
func (x *index) relate(pod *model.Pod, o *manifest.Object) {
	pod.NamespaceLabels = x.namespaces[o.Namespace]
	pod.Workload = policy.WorkloadOf(o.Workload, o.Controller(), pod.PodLabels, func(w policy.Workload) (policy.Workload, bool) {
		controller, known := x.controllers[w]
		return controller, known
	})
	if len(x.services.all) > 0 {
		for _, c := range pod.Containers {
			c.Service = func() string { return x.services.serving(pod, c) }
		}
	}
}
