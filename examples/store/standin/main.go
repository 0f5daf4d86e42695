// Standin answers for the members of a Store, in the protocol of settle's application.tcp.
package main

import (
	"bytes"
	"encoding/json"
	"log"
	"os"
	"slices"
	"strings"
)

type state struct {
	Role string
	// Follows is the address of a replica's primary.
	Follows string
}

type member struct {
	IP    string
	State state
}

type request struct {
	Data  []byte
	Pod   member
	Peers []member
}

type response struct {
	Reply []byte `json:"reply"`
	Rest  []byte `json:"rest"`
	State state  `json:"state"`
}

func main() {
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); in.More(); {
		var r request
		if err := in.Decode(&r); err != nil {
			log.Fatal(err)
		}
		answer := response{State: r.Pod.State}
		for line := range bytes.Lines(r.Data) {
			if command, whole := strings.CutSuffix(string(line), "\n"); whole {
				answer.Reply = append(answer.Reply, answer.State.obey(command, r.Peers)+"\n"...)
			} else {
				answer.Rest = line
			}
		}
		if err := out.Encode(answer); err != nil {
			log.Fatal(err)
		}
	}
}

func (s *state) obey(command string, peers []member) string {
	switch verb, address, _ := strings.Cut(command, " "); {
	case verb == "ROLE":
		return s.Role
	case verb == "PROMOTE":
		*s = state{Role: "primary"}
	case s.Role == "primary":
		return "ERR a primary would lose its writes"
	case verb == "FOLLOW" && slices.ContainsFunc(peers, func(m member) bool { return m.IP == address && m.State.Role == "primary" }):
		*s = state{Role: "replica", Follows: address}
	default:
		return "ERR"
	}
	return "OK"
}
