package v1alpha2

import corev1 "k8s.io/api/core/v1"

// Configuration is what would be carried out through Jenkins' own HTTP API.
// It is accepted and not acted on.
type Configuration struct {
	Backup                   *Backup        `json:"backup,omitempty"`
	Restore                  *Restore       `json:"restore,omitempty"`
	GroovyScripts            *Customization `json:"groovyScripts,omitempty"`
	ConfigurationAsCode      *Customization `json:"configurationAsCode,omitempty"`
	JenkinsAPISettings       *APISettings   `json:"jenkinsAPISettings,omitempty"`
	SeedJobs                 []SeedJob      `json:"seedJobs,omitempty"`
	SeedJobAgentImage        string         `json:"seedJobAgentImage,omitempty"`
	Notifications            []Notification `json:"notifications,omitempty"`
	ValidateSecurityWarnings bool           `json:"validateSecurityWarnings,omitempty"`
}

// Handler is a command to run in a container.
type Handler struct {
	Exec *corev1.ExecAction `json:"exec,omitempty"`
}

// Backup says how and how often jobs are saved.
type Backup struct {
	ContainerName string  `json:"containerName,omitempty"`
	Action        Handler `json:"action,omitempty"`
	// +kubebuilder:validation:Minimum=0
	Interval                    int64 `json:"interval,omitempty"`
	MakeBackupBeforePodDeletion bool  `json:"makeBackupBeforePodDeletion,omitempty"`
}

// Restore says how a backup is read back.
type Restore struct {
	ContainerName   string  `json:"containerName,omitempty"`
	Action          Handler `json:"action,omitempty"`
	GetLatestAction Handler `json:"getLatestAction,omitempty"`
	// +kubebuilder:validation:Minimum=0
	RecoveryOnce int64 `json:"recoveryOnce,omitempty"`
}

// Customization names ConfigMaps of scripts and the Secret that they may read.
type Customization struct {
	Secret         corev1.LocalObjectReference   `json:"secret,omitempty"`
	Configurations []corev1.LocalObjectReference `json:"configurations,omitempty"`
}

// APISettings says how the operator would log in to Jenkins.
type APISettings struct {
	// +kubebuilder:validation:Enum="";createUser;serviceAccount
	AuthorizationStrategy string `json:"authorizationStrategy,omitempty"`
}

// SeedJob is a job that creates other jobs from a repository.
type SeedJob struct {
	ID                    string `json:"id,omitempty"`
	Description           string `json:"description,omitempty"`
	Targets               string `json:"targets,omitempty"`
	RepositoryURL         string `json:"repositoryUrl,omitempty"`
	RepositoryBranch      string `json:"repositoryBranch,omitempty"`
	CredentialID          string `json:"credentialID,omitempty"`
	CredentialType        string `json:"credentialType,omitempty"`
	AdditionalClasspath   string `json:"additionalClasspath,omitempty"`
	BuildPeriodically     string `json:"buildPeriodically,omitempty"`
	PollSCM               string `json:"pollSCM,omitempty"`
	BitbucketPushTrigger  bool   `json:"bitbucketPushTrigger,omitempty"`
	GitHubPushTrigger     bool   `json:"githubPushTrigger,omitempty"`
	FailOnMissingPlugin   bool   `json:"failOnMissingPlugin,omitempty"`
	IgnoreMissingFiles    bool   `json:"ignoreMissingFiles,omitempty"`
	UnstableOnDeprecation bool   `json:"unstableOnDeprecation,omitempty"`
}

// Notification is a place to send news to.
type Notification struct {
	Name    string   `json:"name"`
	Level   string   `json:"level,omitempty"`
	Verbose bool     `json:"verbose,omitempty"`
	Slack   *Webhook `json:"slack,omitempty"`
	Teams   *Webhook `json:"teams,omitempty"`
	Mailgun *Mailgun `json:"mailgun,omitempty"`
	SMTP    *SMTP    `json:"smtp,omitempty"`
}

// SecretKey names one value in a Secret.
type SecretKey struct {
	Secret corev1.LocalObjectReference `json:"secret"`
	Key    string                      `json:"key"`
}

// Webhook is a chat channel.
type Webhook struct {
	URL SecretKey `json:"webHookURLSecretKeySelector"`
}

// Mailgun is mail sent through that service.
type Mailgun struct {
	Domain    string    `json:"domain"`
	APIKey    SecretKey `json:"apiKeySecretKeySelector"`
	Recipient string    `json:"recipient"`
	From      string    `json:"from"`
}

// SMTP is mail sent through a server.
type SMTP struct {
	Server                string    `json:"server"`
	Port                  int32     `json:"port"`
	Username              SecretKey `json:"usernameSecretKeySelector"`
	Password              SecretKey `json:"passwordSecretKeySelector"`
	TLSInsecureSkipVerify bool      `json:"tlsInsecureSkipVerify,omitempty"`
	From                  string    `json:"from"`
	To                    string    `json:"to"`
}
