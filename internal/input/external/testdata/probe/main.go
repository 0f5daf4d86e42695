// Probe is an operator of Widgets that needs only the standard library. Its argument says what it does with one.
package main

import (
	"bufio"
	"bytes"
	cryptorand "crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"
)

var api = "https://" + os.Getenv("KUBERNETES_SERVICE_HOST")

var habits = map[string]func(event string) string{
	"draws":  func(string) string { return draw() },
	"echoes": func(event string) string { return event },
	"spins": func(string) string {
		for end := time.Now().Add(time.Second); time.Now().Before(end); {
		}
		return ""
	},
	"blocks": func(string) string {
		var pipe [2]int
		_ = syscall.Pipe(pipe[:])
		_, err := syscall.Read(pipe[0], make([]byte, 1))
		return fmt.Sprint(err)
	},
	"panics": func(string) string { panic("out of widgets") },
	"quits": func(string) string {
		log.Fatal("giving up on widgets")
		return ""
	},
	"dials": func(string) string {
		_, err := net.Dial("tcp", os.Getenv("PEER"))
		return fmt.Sprint(err)
	},
	"chats": func(string) string {
		conn, err := net.Dial("tcp", "db.example.com:5000")
		if err != nil {
			return err.Error()
		}
		began := time.Now()
		_, _ = io.WriteString(conn, "hello\n")
		answer, err := bufio.NewReader(conn).ReadString('\n')
		return fmt.Sprint(answer, err, " after ", time.Since(began).Round(time.Second))
	},
	"posts": func(string) string {
		began := time.Now()
		answer, err := http.Post("http://db.example.com/promote", "", nil)
		if err != nil {
			return fmt.Sprint(err, " after ", time.Since(began).Round(time.Second))
		}
		return answer.Status
	},
	"listens": func(string) string {
		_, errTCP := net.Listen("tcp", os.Getenv("PEER"))
		_, errUDP := net.ListenPacket("udp", "127.0.0.1:0")
		return fmt.Sprint(errTCP, ", ", errUDP)
	},
	"runs":  func(string) string { return fmt.Sprint(exec.Command("/bin/true").Run()) },
	"pries": func(string) string { return strings.Join(os.Environ(), "\n") },
}

func main() {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	certs := os.TempDir() + "/k8s-webhook-server/serving-certs"
	serve := func(port string, handler http.Handler) {
		log.Fatal(http.ListenAndServeTLS(port, certs+"/tls.crt", certs+"/tls.key", handler))
	}
	go func() {
		// Some operators serve metrics over TLS at once, and webhooks only when they have made a certificate.
		if os.Getenv("SLOW_WEBHOOKS") != "" {
			go serve(":8443", http.NewServeMux())
			time.Sleep(time.Minute)
		}
		serve(":9443", http.HandlerFunc(answer))
	}()
	watch, err := http.Get(api + "/apis/example.com/v1/widgets?watch=true")
	if err != nil {
		log.Fatal(err)
	}
	for events := bufio.NewScanner(watch.Body); events.Scan(); {
		facts, _ := json.Marshal(map[string]map[string]string{"metadata": {"name": "facts"}, "data": {"said": habits[os.Args[1]](events.Text())}})
		if _, err := http.Post(api+"/api/v1/namespaces/default/configmaps", "application/json", bytes.NewReader(facts)); err != nil {
			log.Fatal(err)
		}
	}
}

// answer allows every Widget, and converts one between size and bulk.
func answer(w http.ResponseWriter, r *http.Request) {
	var review struct {
		APIVersion, Kind string
		Request          struct {
			UID, DesiredAPIVersion string
			Objects                json.RawMessage
		}
	}
	_ = json.NewDecoder(r.Body).Decode(&review)
	rename := strings.NewReplacer(`"example.com/v2"`, `"example.com/v1"`, `"bulk"`, `"size"`)
	if review.Request.DesiredAPIVersion == "example.com/v2" {
		rename = strings.NewReplacer(`"example.com/v1"`, `"example.com/v2"`, `"size"`, `"bulk"`)
	}
	response := `"allowed": true`
	if r.URL.Path == "/convert" {
		response = `"result": {"status": "Success"}, "convertedObjects": ` + rename.Replace(string(review.Request.Objects))
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"apiVersion": %q, "kind": %q, "response": {"uid": %q, %s}}`, review.APIVersion, review.Kind, review.Request.UID, response)
}

// draw does all that makes a Go program unrepeatable, and gives a line for each.
func draw() string {
	var mu sync.Mutex
	var all sync.WaitGroup
	var turns, choices, keys []int
	start, left, right, set := time.Now(), make(chan int, 99), make(chan int, 99), map[int]bool{}
	for i := range 20 {
		set[i] = true
		all.Add(1)
		go func() {
			defer all.Done()
			time.Sleep(time.Duration(rand.Intn(1000)) * time.Millisecond)
			mu.Lock()
			defer mu.Unlock()
			time.Sleep(time.Second)
			left <- 0
			right <- 1
			select {
			case side := <-left:
				choices = append(choices, side)
			case side := <-right:
				choices = append(choices, side)
			}
			turns = append(turns, i)
		}()
	}
	all.Wait()
	for key := range set {
		keys = append(keys, key)
	}
	return fmt.Sprint(turns, "\n", choices, "\n", keys, "\n", cryptorand.Text(), "\n", start.UnixNano())
}
