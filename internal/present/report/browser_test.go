package report

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// browser speaks the DevTools protocol to one page, over pipes.
type browser struct {
	*testing.T
	in      *os.File
	out     *bufio.Reader
	session string
	calls   int
}

type params = map[string]any

func openBrowser(t *testing.T, page []byte) *browser {
	program, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("SETTLE_REQUIRE_CHROMIUM") == "" {
		t.Skip("chromium is not installed")
	}
	// Not t.TempDir: Chromium's helpers may still write to it for a moment after it has ended.
	dir, _ := os.MkdirTemp("", "settle-chromium-")
	theirIn, in, _ := os.Pipe()
	out, theirOut, _ := os.Pipe()
	cmd := exec.Command(program, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe", "--user-data-dir="+dir)
	if cmd.ExtraFiles = []*os.File{theirIn, theirOut}; os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	if err := cmd.Start(); err != nil {
		t.Fatal("starting chromium:", err)
	}
	_, _, _ = theirIn.Close(), theirOut.Close(), out.SetReadDeadline(time.Now().Add(2*time.Minute))
	t.Cleanup(func() {
		timer := time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() })
		_, _, _, _, _ = in.Close(), cmd.Wait(), timer.Stop(), out.Close(), os.RemoveAll(dir)
	})
	file := filepath.Join(dir, "report.html")
	if err := os.WriteFile(file, page, 0o644); err != nil {
		t.Fatal(err)
	}
	b := &browser{T: t, in: in, out: bufio.NewReader(out)}
	target := b.call("Target.createTarget", params{"url": "about:blank"})["targetId"]
	b.session = b.call("Target.attachToTarget", params{"targetId": target, "flatten": true})["sessionId"].(string)
	// The page must be safe by its escaping, and not only by its policy.
	b.call("Page.enable", params{})
	b.call("Page.setBypassCSP", params{"enabled": true})
	b.call("Page.navigate", params{"url": "file://" + file})
	for b.eval(`location.protocol == "file:" && document.readyState == "complete"`) != true {
		time.Sleep(20 * time.Millisecond)
	}
	return b
}

func (b *browser) call(method string, arguments params) params {
	b.Helper()
	b.calls++
	request := params{"id": b.calls, "method": method, "params": arguments}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	data, _ := json.Marshal(request)
	_, err := b.in.Write(append(data, 0))
	for err == nil {
		var answer struct {
			ID            int
			Result, Error params
		}
		if data, err = b.out.ReadBytes(0); err == nil {
			err = json.Unmarshal(data[:len(data)-1], &answer)
		}
		if answer.ID == b.calls && answer.Error != nil {
			b.Fatal(method, answer.Error)
		} else if answer.ID == b.calls {
			return answer.Result
		}
	}
	b.Fatal(method, err)
	return nil
}

func (b *browser) eval(expression string) any {
	b.Helper()
	answer := b.call("Runtime.evaluate", params{"expression": expression, "returnByValue": true})
	if answer["exceptionDetails"] != nil {
		b.Fatal(expression, answer["exceptionDetails"])
	}
	return answer["result"].(params)["value"]
}

func (b *browser) expect(expression string, want any) {
	b.Helper()
	if got := b.eval(expression); got != want {
		b.Errorf("%s is %#v, want %#v", expression, got, want)
	}
}

func (b *browser) click(selector string) {
	b.Helper()
	at := b.eval(`{const e = document.querySelector("` + selector + `"); e.scrollIntoView({block: "center"});
		const r = e.getBoundingClientRect(); [r.x + r.width/2, r.y + r.height/2]}`).([]any)
	for _, event := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", params{"type": event, "x": at[0], "y": at[1], "button": "left", "clickCount": 1})
	}
}

func TestPageInChromium(t *testing.T) {
	b := openBrowser(t, rendered(t, markedUp().HTML))
	b.expect(`document.title`, "settle: fail · "+markup)
	b.expect(`document.querySelectorAll("img, script, link, iframe, [src], a:not([href^='#'])").length`, 0.0)
	b.expect(`performance.getEntriesByType("resource").length`, 0.0)
	b.expect(`document.querySelector(".command").textContent`, Command("echo", markup))
	b.expect(`document.querySelector(".fields .edited").textContent`, markup)
	b.expect(`[...document.querySelector(".lanes").querySelectorAll(".lane b")].map(e => e.textContent).join("|")`, "virtual time|user|operator|Pod "+markup+"|Pod web-0")
	b.expect(`[...document.querySelector(".pods").querySelectorAll(".fails")].map(e => e.innerText).join("|")`, markup+"\thad to roll\tstayed|db-0\thad to stay\trolled")

	const box = `s => document.querySelector(s).getBoundingClientRect()`
	b.expect(`{const box = `+box+`, cycle = box(".lanes .cycle");
		box(".lane .create").right <= cycle.left && cycle.left <= box(".pod .create").left && box(".pod .delete").right <= cycle.right}`, true)

	const shown = `[...document.querySelectorAll(".moment")].filter(e => e.checkVisibility()).map(e => e.textContent).join("|")`
	b.expect(shown, "")
	b.click(".pod .delete")
	b.expect(shown, "1m0s operator request delete pods default/web-0 200\nspec.x: 1 → "+markup)
	b.click(".lane .create")
	b.expect(shown, "0s user request create widgets default/w 201")
	b.expect(`document.documentElement.scrollWidth <= innerWidth`, true)
}
