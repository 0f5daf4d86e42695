// Rpc is an operator that asks a server outside the cluster, by gRPC over TLS, how each Widget is.
package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	health "google.golang.org/grpc/health/grpc_health_v1"
)

func main() {
	api := "https://" + os.Getenv("KUBERNETES_SERVICE_HOST")
	conn, err := grpc.NewClient("passthrough:///health.example.com:5000", grpc.WithTransportCredentials(credentials.NewTLS(&tls.Config{InsecureSkipVerify: true})))
	if err != nil {
		log.Fatal(err)
	}
	watch, err := http.Get(api + "/apis/example.com/v1/widgets?watch=true")
	if err != nil {
		log.Fatal(err)
	}
	for events := bufio.NewScanner(watch.Body); events.Scan(); {
		answer, err := health.NewHealthClient(conn).Check(context.Background(), &health.HealthCheckRequest{})
		facts := fmt.Sprintf(`{"metadata": {"name": "facts"}, "data": {"said": %q}}`, fmt.Sprint(answer.GetStatus(), " ", err))
		if _, err := http.Post(api+"/api/v1/namespaces/default/configmaps", "application/json", strings.NewReader(facts)); err != nil {
			log.Fatal(err)
		}
	}
}
