package secrets

import (
	"encoding/json"
	"strings"
	"testing"
)

func replaced(object map[string]any) string {
	Replace(func(visit Visit) { visit("ConfigMap", "", object) })
	text, _ := json.Marshal(object)
	return string(text)
}

func TestSecretsAreFoundByTheirSurroundings(t *testing.T) {
	const made = "Zq7xK2mW9pLr4Tn8"
	fill := func(text string) string { return strings.ReplaceAll(text, "§", made) }
	var objects []map[string]any
	for _, key := range strings.Fields(`SECRET_KEY_BASE secret_key_base secretKeyBase DB_PASSWORD_STAGING STRIPE_KEY REDIS_AUTH requirepass
		masterauth tokenForUploads AUTH_SALT ROOT_PW sessionKey keystorepass`) {
		objects = append(objects, map[string]any{key: made}, map[string]any{"name": key, "value": made}, map[string]any{"a": "export " + key + "=" + made})
	}
	for text := range strings.Lines(`mysql -u root -p§ shop
mysqldump -p'§' --all-databases
mariadb-admin ping -p"§"
mongosh -u a -p §
sshpass -p § ssh host
docker login -u me -p § example.com
redis-cli -h db -a § ping
ldapsearch -D cn=me -w §
sqlcmd -U sa -P §
rabbitmqctl add_user me §
htpasswd -nb me § > users
htpasswd -Bbc users me §
java -jar ci.war --realm.passwd.admin=letmein-§
keytool -list -storepass §
openssl rsa -passin pass:§
etcdctl --user root:§ get a
requirepass §
masterauth "§"
redis-server --requirepass §
sentinel auth-pass main §
user worker on ~* +@all >§
machine example.com login me password §
  auth_password §;
stats auth admin:§
pg://me:a/§@db/x
https://example.com/blob?sv=1&sig=§
sk_live_a§§
hash $2b$10$§§`) {
		objects = append(objects, map[string]any{"a": fill(strings.TrimSuffix(text, "\n"))}, map[string]any{"a": fill("first\n" + text + "\nlast")})
	}
	objects = append(objects,
		map[string]any{"command": []any{"mysql", "-u", "root", "-h", "db", "-p" + made}},
		map[string]any{"command": []any{"/usr/bin/mysqladmin"}, "args": []any{"ping", "-p" + made}},
		map[string]any{"command": []any{"redis-cli", "-h", "db", "-a", made}},
		map[string]any{"args": []any{"--requirepass", made}},
		map[string]any{"command": []any{"sh", "-c", "mysql -p" + made + " shop"}})
	for _, object := range objects {
		before, _ := json.Marshal(object)
		if got := replaced(object); strings.Contains(got, made) || !strings.Contains(got, "redacted0001") || replaced(object) != got {
			t.Errorf("%s: got %s", before, got)
		}
	}
}

func TestWhatIsNoSecretStays(t *testing.T) {
	for _, object := range []map[string]any{
		{"passwordEncryption": "SCRAM-SHA-256", "TOKEN_TTL": "3600s", "SECRET_NAME": "db-2024", "TOKEN_REFRESH": "1h30m", "PASSWORD_FILE": "a1.txt"},
		{"topologyKey": "kubernetes.io/hostname", "key": "node.kubernetes.io/not-ready", "publicKey": "Zq7xK2mW9pLr4Tn8", "bypass": "all-2"},
		{"a": "mysql -p -P 3306", "b": "mkdir -p /data1", "c": "mysql -p$PASSWORD", "d": "requirepass ${PASSWORD}", "e": "mysql -h db; mkdir -pv a1"},
		{"a": "password required\nthe token expired", "b": "https://example.com:8443/a/b@c", "c": "mongod --port 27017", "d": "mysqld_exporter --web.listen-address=:1"},
		{"command": []any{"ssh", "-p", "2222", "host1"}, "args": []any{"-port=8080"}},
	} {
		want, _ := json.Marshal(object)
		if got := replaced(object); got != string(want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
