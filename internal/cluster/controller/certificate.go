package controller

import (
	"context"
	"crypto/tls"
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/open-policy-agent/cert-controller/pkg/rotator"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/probesmith/probesmith/internal/cluster/admission"
)

// certificate is the webhook's. The rotator keeps it in a Secret, which is read
// through the API: a mounted copy would lag by a minute or more.
type certificate struct {
	folder  string
	current atomic.Pointer[tls.Certificate]
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if current := c.current.Load(); current != nil {
		return current, nil
	}
	return nil, errors.New("no certificate yet")
}

// configure makes a server use the certificate, and speak only HTTP/1.1.
func (c *certificate) configure(config *tls.Config) {
	config.GetCertificate = c.get
	config.NextProtos = []string{"http/1.1"}
}

// manage follows the Secret, and starts the rotator that fills it.
func (c *certificate) manage(ctx context.Context, manager ctrl.Manager, options Options) error {
	secrets, err := manager.GetCache().GetInformer(ctx, &corev1.Secret{})
	if err != nil {
		return err
	}
	_, err = secrets.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    c.load,
		UpdateFunc: func(_, secret any) { c.load(secret) },
	})
	if err != nil {
		return err
	}
	return rotator.AddRotator(manager, &rotator.CertRotator{
		SecretKey:      types.NamespacedName{Namespace: options.Namespace, Name: options.Name},
		CertDir:        c.folder,
		CAName:         "probesmith",
		CAOrganization: "probesmith",
		DNSName:        options.Name + "." + options.Namespace + ".svc",
		Webhooks:       []rotator.WebhookInfo{{Name: admission.WebhookName, Type: rotator.Mutating}},
		IsReady:        make(chan struct{}),
		FieldOwner:     "probesmith",
	})
}

// load keeps the old certificate while the Secret has none that can be used.
func (c *certificate) load(object any) {
	secret, ok := object.(*corev1.Secret)
	if !ok {
		return
	}
	pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
	if err != nil || time.Now().After(pair.Leaf.NotAfter) {
		return
	}
	c.current.Store(&pair)
	// The rotator gives up unless this file shows that the certificate has arrived.
	if err := os.WriteFile(filepath.Join(c.folder, corev1.TLSCertKey), secret.Data[corev1.TLSCertKey], 0o600); err != nil {
		ctrl.Log.Error(err, "Cannot write the certificate")
	}
}
