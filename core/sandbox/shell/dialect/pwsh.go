package dialect

import (
	_ "embed"
	"encoding/base64"
	"io"
	"strings"
)

//go:embed pwsh.ps1
var pwshDriver string

// PowerShell is version 7, or else the 5.1 that Windows ships.
func PowerShell() Dialect {
	// By default Windows refuses to run scripts, and npm is one. Other systems ignore the policy.
	args := []string{
		"pwsh", "-NoLogo", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", pwshDriver,
	}
	return Dialect{
		Name: "pwsh", Programs: []string{"pwsh", "powershell"}, Version: `"PowerShell $($PSVersionTable.PSVersion)"`,
		Env: []string{"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off"},
		// As input, a command escapes the quoting and the length limit of a Windows command line.
		Once:     func(command string) ([]string, io.Reader) { return args, strings.NewReader(pwshOrder("", command)) },
		Resident: func(string) ([]string, string) { return args, "" },
		Order:    pwshOrder,
	}
}

func pwshOrder(id, command string) string {
	return id + " " + base64.StdEncoding.EncodeToString([]byte(command)) + "\n"
}
