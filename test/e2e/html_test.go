//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/probesmith/probesmith/internal/testkit"
)

// With SCREENSHOTS set to a folder, this leaves pictures of the page there.
func TestThePageWorksInABrowserWithAThousandWorkloads(t *testing.T) {
	shop := testkit.Read(t, testkit.Root("examples", "explain-and-lint", "shop.yaml"))
	manifests := `
kind: Pod
metadata: {name: "` + markupName + `"}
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

	b := openBrowser(t)
	b.step("all", "1003 of 1003 shown; Risk ascending; shop-000; 0 open", chromedp.Navigate("file://"+page))
	b.step("opened", "1003 of 1003 shown; Risk ascending; shop-000; 1 open", chromedp.Click("tr[data-probe] td:nth-child(4)"))
	b.step("keys", "1003 of 1003 shown; Risk ascending; shop-000; 1 open", press(kb.Escape+kb.ArrowDown+kb.Enter))
	testkit.Contains(t, b.read(`document.querySelector(".detail:not([hidden]) h2").textContent`), "Deployment/shop-003")
	b.step("closed", "1003 of 1003 shown; Risk ascending; shop-000; 0 open", press(" "))
	testkit.Equal(t, "scrolled by the keys", "0", b.read(`String(scrollY)`))
	b.step("sorted", "1003 of 1003 shown; Workload ascending; shop-000; 0 open", chromedp.Click("thead th:nth-child(2) button"))
	b.step("reversed", "1003 of 1003 shown; Workload descending; "+markupName+"; 0 open", press(kb.Enter))

	b = openBrowser(t, chromedp.Flag("blink-settings", "preferredColorScheme=0")) // dark
	b.step("dark", "1003 of 1003 shown; Risk ascending; shop-000; 1 open", chromedp.Navigate("file://"+page+"#w1"))
	testkit.Equal(t, "dark background", "rgb(20, 23, 28)", b.read(`getComputedStyle(document.body).backgroundColor`))
	b.step("errors", "333 of 1003 shown; Risk ascending; shop-000; 1 open", chromedp.Focus("#severity"), press(kb.ArrowDown))
	b.step("phone", "4 of 1003 shown; Risk ascending; shop-120; 0 open", chromedp.EmulateViewport(375, 800),
		chromedp.Focus("thead button"), press("/WEB shop-12"))
	b.step("phone-opened", "4 of 1003 shown; Risk ascending; shop-120; 1 open", chromedp.Click("#overview tr:not([hidden]) a"))
}

// press types as a keyboard does: a key's text comes with its keydown, so a page that prevents the keydown gets no text.
// chromedp.KeyEvent sends the text apart, and a space then scrolls the page from under the next click.
func press(keys string) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		for _, key := range keys {
			events := kb.Encode(key)
			down, up := *events[0], *events[len(events)-1]
			down.Text = kb.Keys[key].Text
			if _, err := cdp.Call(ctx, target, input.DispatchKeyEvent, down); err != nil {
				return err
			}
			if _, err := cdp.Call(ctx, target, input.DispatchKeyEvent, up); err != nil {
				return err
			}
		}
		return nil
	})
}

// markupName is a workload's name that must stay text.
const markupName = "<img src=x onerror=document.title=1>"

type browser struct {
	t   *testing.T
	ctx context.Context
}

func openBrowser(t *testing.T, more ...chromedp.ExecAllocatorOption) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1400, 1000), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(options, more...)...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return browser{t, ctx}
}

func (b browser) read(expression string) string {
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](expression))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// settle waits until the page has been drawn. A row takes its real height only then, and moves what a click aims at.
func (b browser) settle() {
	const twoFrames = `new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))`
	if _, err := chromedp.Run(b.ctx, chromedp.Evaluate[chromedp.Void](twoFrames, chromedp.EvalAwaitPromise)); err != nil {
		b.t.Fatal(err)
	}
}

// step acts, and then wants the count, the order, the first row's workload and the number of open rows.
// The page may never load anything, or scroll sideways.
func (b browser) step(name, want string, actions ...chromedp.Action[chromedp.Void]) {
	const state = `[document.title, shown.textContent,
		Array.from(document.querySelectorAll("th[aria-sort]"), (heading) => heading.textContent + " " + heading.ariaSort),
		document.querySelector("tr[data-probe]:not([hidden]) a").text.split("/")[1],
		document.querySelectorAll(".detail:not([hidden])").length + " open",
		performance.getEntriesByType("resource").length, document.documentElement.scrollWidth <= innerWidth].join("; ")`
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(name, err)
	}
	b.settle()
	testkit.Equal(b.t, name, "Probes explained; "+want+"; 0; true", b.read(state))
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		if err != nil {
			b.t.Fatal(err)
		}
		testkit.Write(b.t, filepath.Join(folder, name+".png"), string(picture))
	}
}
