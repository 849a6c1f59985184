// Package process runs a program so that all that it starts ends with it.
package process

import (
	"bytes"
	"context"
	"os/exec"
	"sync"
	"time"
)

// Process is a program that has been started.
type Process struct {
	command *exec.Cmd
	output  Tail
	// Exited is closed once the program itself has ended.
	Exited chan struct{}
}

// Start runs a program in a process group of its own. A nil environment is the caller's.
func Start(words, environment []string) (*Process, error) {
	// The context never ends: Stop ends the program, together with its whole group.
	command := exec.CommandContext(context.Background(), words[0], words[1:]...)
	p := &Process{command: command, Exited: make(chan struct{})}
	p.command.Env = environment
	p.command.Stdout = &p.output
	p.command.Stderr = &p.output
	p.command.WaitDelay = 50 * time.Millisecond // a child that it leaves behind may hold the output open
	isolate(p.command)
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.command.Wait() // Code has the outcome
		close(p.Exited)
	}()
	return p, nil
}

// Stop asks the group to end, and kills it once the program has ended or the grace is over.
func (p *Process) Stop(grace time.Duration) {
	if grace > 0 {
		signalGroup(p.command.Process, false)
		select {
		case <-p.Exited:
		case <-time.After(grace):
		}
	}
	signalGroup(p.command.Process, true)
	<-p.Exited
}

// Code returns the exit code of a program that has ended, which is -1 after a signal.
func (p *Process) Code() int { return p.command.ProcessState.ExitCode() }

// Output returns the end of what the program has written.
func (p *Process) Output() string { return p.output.String() }

// Tail keeps the end of what is written to it. It is safe for several goroutines.
type Tail struct {
	mutex sync.Mutex
	kept  []byte
}

func (t *Tail) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return string(t.kept)
}

func (t *Tail) Write(text []byte) (int, error) {
	const size = 10 << 10
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.kept = append(t.kept, text...)
	if len(t.kept) > 2*size {
		t.kept = bytes.Clone(t.kept[len(t.kept)-size:])
	}
	return len(text), nil
}
