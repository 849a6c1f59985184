package documents_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/probesmith/probesmith/internal/format"
	"github.com/probesmith/probesmith/internal/format/documents"
	"github.com/probesmith/probesmith/internal/format/operator/profile"
	"github.com/probesmith/probesmith/internal/model"
	"github.com/probesmith/probesmith/internal/pipeline"
	"github.com/probesmith/probesmith/internal/pipeline/pipelinetest"
	"github.com/probesmith/probesmith/internal/syntax/document"
	"github.com/probesmith/probesmith/internal/testkit"
	"github.com/probesmith/probesmith/probe/engine"
)

func formatsWith(profiles *profile.Catalog) []format.Format {
	return []format.Format{documents.Format{Profiles: profiles}}
}

// stream returns an input of one file with some documents.
func stream(docs ...string) *pipeline.Input {
	return pipeline.New(formatsWith(nil), pipelinetest.File("all.yaml", strings.Join(docs, "\n---\n")))
}

const podSpec = "{containers: [{name: app, image: app, livenessProbe: {tcpSocket: {port: 80}}}]}"

func pod(metadata string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {" + metadata + "}\nspec: " + podSpec
}

func workload(apiVersion, kind, metadata string) string {
	const layout = "apiVersion: %s\nkind: %s\nmetadata: {%s}\nspec: {selector: {}, template: {spec: %s}}"
	return fmt.Sprintf(layout, apiVersion, kind, metadata, podSpec)
}

func ownedBy(apiVersion, kind, name string) string {
	return fmt.Sprintf(", ownerReferences: [{apiVersion: %s, kind: %s, name: %s, controller: true}]", apiVersion, kind, name)
}

func TestAWalkCountsOnlyTheFilesWithManifests(t *testing.T) {
	files := pipelinetest.Files{
		"web.YML":         pod("name: web"),
		"role.yaml":       "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {name: reader}\n",
		"package.json":    `{"name": "shop"}`,
		"issue-form.yaml": "kind: bug\n",
		"notes.txt":       pod("name: notes"),
		"broken.yaml":     "kind: [",
	}
	pods, coverage := pipelinetest.Read(t, files.Load(t, formatsWith(nil)))
	testkit.Equal(t, "workloads", []string{"Pod/web"}, pipelinetest.Workloads(pods))
	testkit.Equal(t, "counts", model.Checked{Files: 2}, coverage.Checked())
}

func TestABrokenDocumentDoesNotHideTheOthers(t *testing.T) {
	pods, coverage := pipelinetest.Read(t, stream("kind: Pod\nspec: [", pod("name: web"), "kind: Job\nspec: {"))
	testkit.Equal(t, "workloads", []string{"Pod/web"}, pipelinetest.Workloads(pods))
	testkit.Equal(t, "errors, of which a file has at most one", 1, len(coverage.Unreadable))
}

func TestWhatHoldsSettingsAndNoPodIsUnread(t *testing.T) {
	for text, want := range map[string]string{
		"server:\n  livenessProbe: {timeoutSeconds: 5}":                                    "no-kind",
		"services: {web: {image: nginx}}":                                                  "compose",
		"apiVersion: v1\nkind: ConfigMap\ndata: {a: 'livenessProbe: {timeoutSeconds: 5}'}": "embedded-text",
	} {
		_, coverage := pipelinetest.Read(t, stream(text))
		testkit.Contains(t, fmt.Sprint(pipelinetest.Unread(coverage.Unread)), " "+want+": ")
	}
}

func TestAPodBelongsToTheTopObjectWithItsTemplate(t *testing.T) {
	replica := pod("name: web-1-a" + ownedBy("apps/v1", "ReplicaSet", "web-1"))
	replicaSet := workload("apps/v1", "ReplicaSet", "name: web-1"+ownedBy("apps/v1", "Deployment", "web"))
	for name, tt := range map[string]struct {
		others   []string
		workload string
		notes    []string
	}{
		"all owners are there": {
			others:   []string{replicaSet, workload("apps/v1", "Deployment", "name: web")},
			workload: "Deployment/web",
		},
		"the top is missing": {
			others:   []string{replicaSet},
			workload: "Deployment/web",
			notes:    []string{"its owner Deployment/web is not in the input"},
		},
		"no owner is there": {
			workload: "ReplicaSet/web-1",
			notes:    []string{"its owner ReplicaSet/web-1 is not in the input"},
		},
		"the owners form a loop": {
			others:   []string{replicaSet, workload("apps/v1", "Deployment", "name: web"+ownedBy("apps/v1", "ReplicaSet", "web-1"))},
			workload: "Deployment/web",
			notes:    []string{"its owner references form a loop at ReplicaSet/web-1"},
		},
	} {
		pods, _ := pipelinetest.Read(t, stream(append([]string{replica}, tt.others...)...))
		testkit.Equal(t, name, tt.workload, pods[0].String())
		testkit.Equal(t, name, tt.notes, pods[0].Notes)

		at := pods[0].Containers[0].SetAt(engine.Liveness)
		testkit.Equal(t, name+": where to change it", tt.workload, at.Kind+"/"+at.Name)
		testkit.Equal(t, name+": the path", "spec.template.spec.containers[name=app].livenessProbe", at.Path)
	}
}

func TestAJobRunsToItsEnd(t *testing.T) {
	testkit.Equal(t, "a Job", true, pipelinetest.OnlyPod(t, stream(workload("batch/v1", "Job", "name: a"))).RunsToEnd)
	testkit.Equal(t, "a Pod", false, pipelinetest.OnlyPod(t, stream(pod("name: a"))).RunsToEnd)
}

func TestANamespacesLabelsAreKnownUnlessTwoObjectsDisagree(t *testing.T) {
	namespace := func(tier string) string {
		return "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, labels: {tier: " + tier + "}}"
	}
	labelsWith := func(docs ...string) map[string]string {
		return pipelinetest.OnlyPod(t, stream(append(docs, pod("name: web, namespace: shop"))...)).NamespaceLabels
	}
	want := map[string]string{"kubernetes.io/metadata.name": "shop", "tier": "prod"}
	testkit.Equal(t, "with no object", nil, labelsWith())
	testkit.Equal(t, "with two that agree", want, labelsWith(namespace("prod"), namespace("prod")))
	testkit.Equal(t, "with two that disagree", nil, labelsWith(namespace("prod"), namespace("dev")))
}

func TestAContainerKnowsTheServiceThatWaitsForIt(t *testing.T) {
	const web = `
kind: Pod
metadata: {name: web, namespace: shop, labels: {app: web}}
spec:
  containers:
    - {name: app, image: app, ports: [{name: http, containerPort: 8080}]}
    - {name: logs, image: logs}`
	for _, tt := range []struct{ namespace, spec, want string }{
		{"shop", "selector: {app: web}, ports: [{port: 80, targetPort: http}]", "front"},
		{"shop", "selector: {app: web}, ports: [{port: 8080}]", "front"},
		{"shop", "selector: {app: web}, ports: [{port: 81}]", ""},
		{"shop", "selector: {app: web, tier: db}, ports: [{port: 8080}]", ""},
		{"shop", "selector: {app: web}, ports: [{port: 8080}], clusterIP: None", ""},
		{"shop", "selector: {app: web}, ports: [{port: 8080}], publishNotReadyAddresses: true", ""},
		{"shop", "selector: {app: web}, ports: [{port: 8080, name: metrics}]", ""},
		{"other", "selector: {app: web}, ports: [{port: 8080}]", ""},
	} {
		in := stream(web, "apiVersion: v1\nkind: Service\nmetadata: {name: front, namespace: "+tt.namespace+"}\nspec: {"+tt.spec+"}")
		in.Services = true
		got := ""
		if service := pipelinetest.OnlyPod(t, in).Containers[0].Service; service != nil {
			got = service()
		}
		testkit.Equal(t, tt.namespace+": "+tt.spec, tt.want, got)
	}
}

const widgetCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                livenessProbe:
                  properties: {timeoutSeconds: {type: integer}, periodSeconds: {type: integer}, failureThreshold: {type: integer}}`

const widget = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: blue}\nspec: {}"

var widgetsWorkload = workload("apps/v1", "StatefulSet", "name: blue-db"+ownedBy("example.com/v1", "Widget", "blue"))

func TestACRDShowsWhereAnOwnedPodsProbeIsSet(t *testing.T) {
	in := stream(widgetCRD, widget, widgetsWorkload)
	owned := pipelinetest.OnlyPod(t, in)
	at := owned.Containers[0].SetAt(engine.Liveness)
	testkit.Equal(t, "where to change it", "Widget/blue spec.livenessProbe", at.Kind+"/"+at.Name+" "+at.Path)
	testkit.Equal(t, "the resource", "Widget/blue", documents.Among(in.Readings()).Operator(owned).Ref.String())

	withoutCRD := pipelinetest.OnlyPod(t, stream(widget, widgetsWorkload))
	testkit.Contains(t, withoutCRD.Containers[0].SetAt(engine.Liveness).Note, "Add the resource's CRD")
}

func TestACRDIsParsedOnlyWhenSomethingAsksForIt(t *testing.T) {
	broken := widgetCRD + "\n    - ["
	_, coverage := pipelinetest.Read(t, stream(broken, pod("name: web")))
	testkit.Equal(t, "errors with no resource", 0, len(coverage.Unreadable))
	_, coverage = pipelinetest.Read(t, stream(broken, widget, widgetsWorkload))
	testkit.Equal(t, "errors with a resource", 1, len(coverage.Unreadable))

	in := stream(widgetCRD)
	in.AllCRDs = true
	testkit.Equal(t, "the CRD that is asked for", "widgets.example.com", documents.Among(in.Readings()).CRDs()[0].Name)
}

func TestAProfilePredictsThePodsOfAResource(t *testing.T) {
	profiles, errs := profile.NewCatalog(true, nil)
	if errs != nil {
		t.Fatal(errs)
	}
	cluster := pipelinetest.File("db.yaml", "apiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nmetadata: {name: db}\nspec: {}")
	predicted := pipelinetest.OnlyPod(t, pipeline.New(formatsWith(profiles), cluster))
	testkit.Equal(t, "the resource", "Cluster/db", predicted.Resource.String())
	testkit.Equal(t, "the object", model.Workload{}, predicted.Object)
	testkit.Equal(t, "the container", "postgres", predicted.Containers[0].Name)
}

func TestAWalkDoesNotSkipAResourceThatDoesNotParse(t *testing.T) {
	profiles, errs := profile.NewCatalog(true, nil)
	if errs != nil {
		t.Fatal(errs)
	}
	const broken = "\nmetadata: {name: db}\nspec: {instances: 3"
	for text, errors := range map[string]int{
		"apiVersion: postgresql.cnpg.io/v1\nkind: Cluster" + broken:                   1,
		`{"apiVersion": "postgresql.cnpg.io/v1", "kind": "Cluster", "spec": {`:        1,
		"apiVersion: postgresql.cnpg.io/v1\nkind: Backup" + broken:                    0,
		"apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster" + broken:                  0,
		"{{ if .on }}\napiVersion: postgresql.cnpg.io/v1\nkind: Cluster\n{{ end }}\n": 0,
	} {
		files := pipelinetest.Files{"db.yaml": text, "web.yaml": pod("name: web")}
		_, coverage := pipelinetest.Read(t, files.Load(t, formatsWith(profiles)))
		testkit.Equal(t, "errors of "+text, errors, len(coverage.Unreadable))
	}
}

func TestTheFirstDocumentStillGetsItsTurn(t *testing.T) {
	in := stream(pod("name: web"))
	first, err := documents.Among(in.Readings()).First()
	if err != nil {
		t.Fatal(err)
	}
	testkit.Equal(t, "the kind", "Pod", document.TextAt(first.Root, "kind"))
	testkit.Equal(t, "the pod", "Pod/web", pipelinetest.OnlyPod(t, in).String())

	_, err = documents.Among(stream("kind: [").Readings()).First()
	testkit.Contains(t, fmt.Sprint(err), "all.yaml:1")
	first, err = documents.Among(nil).First()
	testkit.Equal(t, "an input with no YAML has neither a document nor an error", true, first == nil && err == nil)
}
