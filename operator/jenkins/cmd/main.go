// This program runs the jenkins reference operator.
package main

import (
	"github.com/settle/settle/operator/internal/program"
	"github.com/settle/settle/operator/jenkins"
	"github.com/settle/settle/operator/jenkins/api/v1alpha2"
)

func main() {
	program.Operator{Name: "jenkins", Defects: jenkins.Defects(), AddToScheme: v1alpha2.AddToScheme, Setup: jenkins.Setup, Previous: jenkins.SetupPrevious}.Main()
}
