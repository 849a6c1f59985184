package prober

import (
	"context"
	"errors"
	"fmt"

	"github.com/probesmith/probesmith/internal/support/lazy"
)

var reference = lazy.Regexp(`\$\$|\$\([^)]*\)`)

// command expands $(NAME) as the kubelet does. A variable that is set by valueFrom is empty, and an unknown name stays.
func (a *attempt) command() (words, environment []string) {
	values := map[string]string{"$$": "$"}
	if a.Container.Env != nil {
		for _, variable := range a.Container.Env() {
			values["$("+variable.Name+")"] = variable.Value
			if variable.ValueFrom == nil {
				environment = append(environment, variable.Name+"="+variable.Value)
			}
		}
	}
	for _, word := range a.Action.Command {
		words = append(words, reference().ReplaceAllStringFunc(word, func(match string) string {
			if value, known := values[match]; known {
				return value
			}
			return match
		}))
	}
	return words, environment
}

func (a *attempt) exec(ctx context.Context) Result {
	words, environment := a.command()
	code, output, err := a.Target.Exec(ctx, words, environment)
	if a.Target.InPod {
		output = a.secrets().InPod(output)
	}
	switch {
	case errors.Is(err, ErrUnusable):
		return Result{Outcome: Skipped, Message: ErrUnusable.Error(), Err: err}
	case err != nil && ctx.Err() != nil:
		return Result{
			Outcome: Failure,
			Message: fmt.Sprintf("the command timed out after %v", a.timeout),
			Hint:    "raise timeoutSeconds, or make the check cheaper",
		}
	case err != nil:
		return Result{
			Outcome: Errored,
			Message: a.withOutput("the command cannot be started", err.Error()),
			Hint:    "check that the image has that program; no shell reads the command",
		}
	case code != 0:
		return Result{Outcome: Failure, Message: a.withOutput(fmt.Sprintf("exit code %d", code), output)}
	}
	return Result{Outcome: Success, Message: "exit code 0"}
}
