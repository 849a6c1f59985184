package cluster

import (
	"context"
	"fmt"
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	"k8s.io/client-go/rest"
)

const pageSize = 500

// Pages lists the objects at a path, and calls visit with each page of them. prepare may be nil.
func Pages[T any](ctx context.Context, c *Client, path string, prepare func(*rest.Request), visit func([]T) error) error {
	for token := ""; ; {
		request := c.Request(http.MethodGet, path).Param("limit", strconv.Itoa(pageSize))
		if token != "" {
			request.Param("continue", token)
		}
		if prepare != nil {
			prepare(request)
		}
		body, err := Body(ctx, request)
		if err != nil {
			return err
		}
		var page struct {
			Metadata struct {
				Continue string `json:"continue"`
			} `json:"metadata"`
			Items []T `json:"items"`
		}
		if err := json.Unmarshal(body, &page); err != nil {
			return fmt.Errorf("reading the answer: %w", err)
		}
		if len(page.Items) > 0 {
			err = visit(page.Items)
		}
		if token = page.Metadata.Continue; token == "" || err != nil {
			return err
		}
	}
}

// List returns all the objects at a path that match a label selector, which may be empty.
func List[T any](ctx context.Context, c *Client, path, selector string) (all []T, err error) {
	err = Pages(ctx, c, path, func(request *rest.Request) { request.Param("labelSelector", selector) }, func(page []T) error {
		all = append(all, page...)
		return nil
	})
	return all, err
}
