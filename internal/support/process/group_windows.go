package process

import (
	"context"
	"os"
	"os/exec"
	"strconv"
)

func isolate(*exec.Cmd) {}

// signalGroup always kills, since Windows cannot ask a console program to end.
func signalGroup(leader *os.Process, _ bool) {
	_ = exec.CommandContext(context.Background(), "taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
	_ = leader.Kill()
}
