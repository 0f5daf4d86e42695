package secrets

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

func forgetAll(t *testing.T) {
	t.Cleanup(func() { known.lasting, known.recent, known.older = set{}, set{}, set{} })
}

func randomSecret(r *rand.Rand) string {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	alphabet := []rune([]string{alphanumeric, "0123456789abcdef", alphanumeric[:26], alphanumeric + `!"#$%&'()*+,/:;<=>?@[\]^{|} äß`}[r.IntN(4)])
	secret := make([]rune, 12+r.IntN(100))
	for i := range secret {
		secret[i] = alphabet[r.IntN(len(alphabet))]
	}
	return "q" + string(secret) + "z"
}

func TestAKnownSecretIsHiddenHoweverItIsWritten(t *testing.T) {
	forgetAll(t)
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	ways := map[string]func(string) string{
		"plain":          func(s string) string { return s },
		"quoted":         func(s string) string { return fmt.Sprintf("%q", s) },
		"quoted twice":   func(s string) string { return fmt.Sprintf("%q", fmt.Sprintf("%q", s)) },
		"JSON":           func(s string) string { data, _ := json.Marshal(s); return string(data) },
		"base64":         encode,
		"inside base64":  func(s string) string { return encode("root:"[:3+len(s)%3] + s + "x") },
		"a query":        url.QueryEscape,
		"bytes":          func(s string) string { return fmt.Sprintf("%v %x", []byte(s), s) },
		"cut":            func(s string) string { return string([]rune(s)[:11]) + "…" },
		"cut, in base64": func(s string) string { return encode(s)[:15] + "…" },
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		secret := randomSecret(r)
		LearnValue("db/word", secret)
		for way, write := range ways {
			written := write(secret)
			got := Hide("before <" + written + "> after")
			if !strings.HasPrefix(got, "before <") || !strings.HasSuffix(got, "> after") || Hide(got) != got {
				t.Fatalf("%s of %q: got %q, and then %q", way, secret, got, Hide(got))
			}
			const piece = 10
			for i := 0; i+piece <= len(written); i++ {
				if strings.Contains(got, written[i:i+piece]) {
					t.Fatalf("%s of %q: %q is left in %q", way, secret, written[i:i+piece], got)
				}
			}
		}
	}
}

func TestHide(t *testing.T) {
	forgetAll(t)
	const certificate = "MIIBszCCAVmgAwIBAgIUQ3x9Zk1pL0aYw7RbN2vTqE5hJ8cwCgYIKoZIzj0EAwIw"
	for i, value := range []string{
		"s3cret-one", "s3cret-one-more", "alice", "ab", "shop", "true", "2024",
		"-----BEGIN CERTIFICATE-----\n" + certificate + "\n-----END CERTIFICATE-----\n",
		"[db]\npassword = in5ide-a-file\nterminationGracePeriodSeconds = 30\n",
	} {
		LearnValue(fmt.Sprint(i), value)
	}
	LearnNames("shop", "alice-0")
	LearnEnvironment([]string{"DEPLOY_TOKEN=t0ken-of-mine", "DB_URL=pg://me:in4url@db", "MY_SECRET=plainword", "REGION=north-1", "PWD=/home/x1"})
	// Each letter between marks stands for one placeholder.
	for text, want := range map[string]string{
		"s3cret-one, s3cret-one-more, czNjcmV0LW9uZQ==": "«a», «b», «a»",
		"user alice in malice; Pod alice-0":             "user «a» in malice; Pod alice-0",
		`a table with "YWI=" and token=ab`:              `a table with "«a»" and token=«a»`,
		"Site shop is true":                             "Site shop is true",
		"redacted2024 since 2024":                       "«a» since «b»",
		"- \t\"" + certificate[9:40] + "\",":            "- \t\"«a»\",",
		"tried in5ide-a-file":                           "tried «a»",
		"spec.terminationGracePeriodSeconds":            "spec.terminationGracePeriodSeconds",
		"t0ken-of-mine in4url plainword north-1":        "«a» «b» «c» north-1",
		"in /home/x1":                                   "in /home/x1",
		"n3ver-seen in amqp://me:n3ver-seen@mq":         "«a» in amqp://me:«a»@mq",
		"cannot read the token: permission denied":      "cannot read the token: permission denied",
		`Get "https://10.0.0.1:443/a@b": refused`:       `Get "https://10.0.0.1:443/a@b": refused`,
	} {
		letters := map[string]string{}
		got := placeholder.ReplaceAllStringFunc(Hide(text), func(stand string) string {
			if letters[stand] == "" {
				letters[stand] = fmt.Sprintf("«%c»", 'a'+len(letters))
			}
			return letters[stand]
		})
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if a, b := Erase("bad s3cret-one"), Erase("bad s3cret-one-more"); a != b || a != "bad redacted" {
		t.Errorf("erased, they are %q and %q", a, b)
	}
}

func TestWhatRunsMakeIsBounded(t *testing.T) {
	forgetAll(t)
	LearnEnvironment([]string{"A_TOKEN=l4sting"})
	filler := strings.Repeat("x", 1<<20)
	for i := range 100 {
		LearnValue("a/b", fmt.Sprint(i, filler))
	}
	if size := known.recent.size + known.older.size; size > 2*(maxRecent+2<<20) || !known.recent.has("99"+filler) {
		t.Errorf("%d bytes are kept", size)
	}
	if ForgetRuns(); Hide("l4sting") == "l4sting" {
		t.Error("a variable was forgotten with the runs")
	}
}
