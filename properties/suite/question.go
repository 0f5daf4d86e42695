package suite

// Question names behaviour that is right under one intent and wrong under
// another. It is reported once and fails no run, until [Suite.Accept] or
// [Suite.Require] answers it.
type Question string

// The questions. [Question.Text] puts each.
const (
	DeclinedEdit      Question = "declined-edit"
	NameCollision     Question = "name-collision"
	UnreportedMistake Question = "unreported-mistake"
	RestrictedPods    Question = "restricted-pods"
	RestartTrigger    Question = "restart-trigger"
	RestartForConfig  Question = "restart-for-config"
	NoRestart         Question = "no-restart"
	SecondRestart     Question = "second-restart"
	StalledSet        Question = "stalled-set"
	History           Question = "history"
	KeptReplicas      Question = "kept-replicas"
	ResetReplicas     Question = "reset-replicas"
	KeptClaimSize     Question = "kept-claim-size"
	KeptJob           Question = "kept-job"
	KeptTemplate      Question = "kept-template"
	KeptSecret        Question = "kept-secret"
	SharedChild       Question = "shared-child"
	EditedPod         Question = "edited-pod"
	OnePerNamespace   Question = "one-per-namespace"
)

var questions = []struct {
	Question
	text string
}{
	{DeclinedEdit, "May the operator decline an edit to a spec that it accepts at creation?"},
	{NameCollision, "May the operator refuse a container, volume or port that has the name of one of its own?"},
	{UnreportedMistake, "May the operator pass an invalid value of the user's on as it is, and only log that the server rejects it?"},
	{RestrictedPods, "May a container that the operator adds keep a Pod from meeting the restricted level?"},
	{RestartTrigger, "May an edit that changes no child restart Pods?"},
	{RestartForConfig, "May Pods restart for a change to a ConfigMap, Secret, account or claim that does not require it?"},
	{NoRestart, "May Pods keep running when configuration that they read only at their start has changed?"},
	{SecondRestart, "May an edit to both a Pod and its configuration replace the Pod twice?"},
	{StalledSet, "May the operator leave a StatefulSet that Kubernetes has stalled on an unready Pod?"},
	{History, "May a child that has been edited differ from a new one, in a value that the user did not give?"},
	{KeptReplicas, "May replicas stay as they were when the resource stops stating them?"},
	{ResetReplicas, "May the operator undo another writer's scaling of a workload that has no stated replicas and no autoscaler?"},
	{KeptClaimSize, "May claims keep their size when the resource asks for more?"},
	{KeptJob, "May a Job that runs beside other Pods stay as it was after an edit?"},
	{KeptTemplate, "May Pods and other children stay as they were when another resource than their own, such as a template, is edited or deleted?"},
	{KeptSecret, "May a Secret stay, with the claims, after its resource is deleted?"},
	{SharedChild, "May a child that all resources share stay as it is when one is edited, or the last is deleted?"},
	{EditedPod, "May another writer's edit to a running Pod stay?"},
	{OnePerNamespace, "May two resources in a namespace want different children under one name?"},
}

// Questions lists them all.
func Questions() (all []Question) {
	for _, q := range questions {
		all = append(all, q.Question)
	}
	return all
}

// Text puts the question. It is empty for an unknown name.
func (q Question) Text() string {
	for _, known := range questions {
		if known.Question == q {
			return known.text
		}
	}
	return ""
}
