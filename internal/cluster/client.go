// Package cluster talks to a Kubernetes API server with the user's own rights.
//
// It uses client-go's REST client alone. The typed clients register every API
// group at start-up, which would slow down each command, cluster or not.
package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/spf13/pflag"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/probesmith/probesmith/internal/support/version"
	"github.com/probesmith/probesmith/internal/syntax/source"
)

// Flags are kubectl's connection flags.
type Flags struct {
	kubeconfig string
	overrides  clientcmd.ConfigOverrides
}

// Register adds the flags, but for the namespace. The rare ones are hidden.
func (f *Flags) Register(flags *pflag.FlagSet) {
	own := pflag.NewFlagSet("cluster", pflag.ContinueOnError)
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ContextOverrideFlags.Namespace.LongName = ""
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	names.Timeout.Default = "15s"
	names.Timeout.Description = "how long to wait for each of the cluster's answers"
	names.CurrentContext.Description = "the kubeconfig context to use; kubectl's other connection flags work too"
	clientcmd.BindOverrideFlags(&f.overrides, own, names)
	own.VisitAll(func(flag *pflag.Flag) { flag.Hidden = flag.Name != "context" && flag.Name != "request-timeout" })
	own.StringVar(&f.kubeconfig, "kubeconfig", "", "the kubeconfig `FILE` to use")
	flags.AddFlagSet(own)
}

// Client reaches one cluster. It is safe for several goroutines.
type Client struct {
	Config *rest.Config
	// Namespace is that of the kubeconfig's context.
	Namespace string
	rest      *rest.RESTClient
	types     []Type
	clock     *clock
}

// Connect reads the kubeconfig, and asks the cluster which types it has.
func (f *Flags) Connect(ctx context.Context) (*Client, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = f.kubeconfig
	rules.MigrationRules = nil
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &f.overrides)
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, &source.Error{Message: "no cluster is configured", Hint: "set KUBECONFIG, or give --kubeconfig"}
	}
	if err != nil {
		return nil, err
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, err
	}

	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"})
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.UserAgent = "probesmith/" + version.String()
	config.QPS = -1 // no limit on this side
	config.WarningHandler = rest.NoWarnings{}

	c := &Client{Config: config, Namespace: namespace, clock: &clock{}}
	timed := rest.CopyConfig(config)
	timed.Wrap(c.clock.listenTo)
	c.rest, err = rest.UnversionedRESTClientFor(timed)
	if err != nil {
		return nil, err
	}
	if err := c.discover(ctx); err != nil {
		return nil, unreachable(config, err)
	}
	return c, nil
}

// unreachable words the failure of the first request, without the URL that net/http puts before it.
func unreachable(config *rest.Config, err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
		if failure.Timeout() {
			err = fmt.Errorf("no answer in %v", config.Timeout.Round(time.Millisecond))
		}
	}
	return &source.Error{
		Message: fmt.Sprintf("cannot reach the cluster at %s: %v", config.Host, err),
		Hint:    "check that kubectl can reach the cluster with the same flags",
	}
}

// Request starts a request for an absolute path. Where the server answers with Retry-After, it is sent again then,
// up to ten times. The timeout is for each answer, and so does not cut that wait short.
func (c *Client) Request(verb, path string) *rest.Request {
	return c.rest.Verb(verb).AbsPath(path).Timeout(0)
}

// Post starts a request that creates an object.
func (c *Client) Post(path string, object []byte) *rest.Request {
	return c.Request(http.MethodPost, path).SetHeader("Content-Type", "application/json").Body(object)
}

// Patch changes an object. Its fields are then probesmith's, which GitOps tools leave alone, unlike kubectl's.
func (c *Client) Patch(ctx context.Context, path string, kind types.PatchType, patch []byte) error {
	request := c.Request(http.MethodPatch, path).Param("fieldManager", "probesmith")
	_, err := Body(ctx, request.SetHeader("Content-Type", string(kind)).Body(patch))
	return err
}

// May reports whether the user has a right. If the cluster does not say, the request itself will tell.
func (c *Client) May(ctx context.Context, right authorizationv1.ResourceAttributes) bool {
	const path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
	question, _ := json.Marshal(&authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &right},
	})
	answer, err := Decode[authorizationv1.SelfSubjectAccessReview](ctx, c.Post(path, question))
	return err != nil || answer.Status.Allowed
}

// Body sends a request, and returns the answer or the server's own error.
func Body(ctx context.Context, request *rest.Request) ([]byte, error) {
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	return result.Raw()
}

// Decode sends a request, and reads the answer as JSON.
func Decode[T any](ctx context.Context, request *rest.Request) (*T, error) {
	body, err := Body(ctx, request)
	if err != nil {
		return nil, err
	}
	value := new(T)
	return value, json.Unmarshal(body, value)
}
