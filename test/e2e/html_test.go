//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/probesmith/probesmith/internal/testkit"
)

// With SCREENSHOTS set to a folder, this leaves pictures of the page there.
func TestThePageWorksInABrowserWithAThousandWorkloads(t *testing.T) {
	shop := testkit.Read(t, testkit.Root("examples", "explain-and-lint", "shop.yaml"))
	manifests := `
kind: Pod
metadata: {name: "<img src=x onerror=document.title=1>"}
spec:
  containers:
    - {name: helper, image: helper}
    - name: db
      image: db
      startupProbe: {exec: {command: [pg_isready]}, failureThreshold: 30}
      livenessProbe: {httpGet: {port: 80, path: /ready}}
      readinessProbe: {grpc: {port: 1}}`
	for i := range 999 {
		copied := strings.ReplaceAll(shop, "name: shop", fmt.Sprintf("name: shop-%03d", i))
		if i%3 > 0 { // two in three lose the example's error
			copied = strings.ReplaceAll(copied, `"8080"`, "8080")
		}
		manifests += "\n---\n" + copied
	}
	page := testkit.Write(t, filepath.Join(t.TempDir(), "page.html"), testkit.Run(t, manifests, "probesmith", "explain", "-o", "html"))

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1400, 1000), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	defer cancel()
	ctx, cancel = chromedp.NewContext(ctx)
	defer cancel()

	step := func(name, want string, actions ...chromedp.Action[chromedp.Void]) {
		const state = `[document.title, document.querySelectorAll("section:not([hidden])").length, shown.textContent,
			performance.getEntriesByType("resource").length, document.documentElement.scrollWidth <= innerWidth].join("; ")`
		actErr := chromedp.Do(ctx, actions...)
		got, readErr := chromedp.Run(ctx, chromedp.Evaluate[string](state))
		picture, pictureErr := chromedp.Run(ctx, chromedp.CaptureScreenshot())
		if err := errors.Join(actErr, readErr, pictureErr); err != nil {
			t.Fatal(err)
		}
		testkit.Equal(t, name, "Probes explained; "+want+"; 0; true", got)
		if folder := os.Getenv("SCREENSHOTS"); folder != "" {
			testkit.Write(t, filepath.Join(folder, name+".png"), string(picture))
		}
	}
	step("all", "1000; 1000 of 1000 shown", chromedp.Navigate("file://"+page))
	step("errors", "333; 333 of 1000 shown", chromedp.SendKeys("#severity", "With errors"))
	step("narrow", "4; 4 of 1000 shown", chromedp.EmulateViewport(420, 800), chromedp.SendKeys("#filter", "WEB shop-12"))
}
