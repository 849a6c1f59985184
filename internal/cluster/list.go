package cluster

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

const pageSize = 500

// Listing names some objects. Either selector may be empty.
type Listing struct {
	Path           string
	Labels, Fields string
}

// Pages lists objects, and returns what keep makes of each page of them.
func Pages[T, Kept any](ctx context.Context, c *Client, listing Listing, keep func([]T) (Kept, error)) ([]Kept, error) {
	kept, err := pagesOf(ctx, c, listing, pageSize, keep)
	if apierrors.IsResourceExpired(err) || apierrors.IsGone(err) {
		// The token for the next page has expired. One answer with everything needs none.
		return pagesOf(ctx, c, listing, 0, keep)
	}
	return kept, err
}

// pagesOf takes a size of zero for no limit.
func pagesOf[T, Kept any](ctx context.Context, c *Client, listing Listing, size int, keep func([]T) (Kept, error)) (all []Kept, err error) {
	for token := ""; ; {
		request := c.Request(http.MethodGet, listing.Path)
		for name, value := range map[string]string{"continue": token, "labelSelector": listing.Labels, "fieldSelector": listing.Fields} {
			if value != "" {
				request.Param(name, value)
			}
		}
		if size > 0 {
			request.Param("limit", strconv.Itoa(size))
		}
		body, err := Body(ctx, request)
		if err != nil {
			return all, err
		}
		var page struct {
			Metadata struct {
				Continue string `json:"continue"`
			} `json:"metadata"`
			Items []T `json:"items"`
		}
		if err := json.Unmarshal(body, &page); err != nil {
			return all, fmt.Errorf("reading the answer: %w", err)
		}
		if len(page.Items) > 0 {
			kept, err := keep(page.Items)
			if err != nil {
				return all, err
			}
			all = append(all, kept)
		}
		token = page.Metadata.Continue
		if token == "" {
			return all, nil
		}
	}
}

// List returns all the objects of a listing.
func List[T any](ctx context.Context, c *Client, listing Listing) ([]T, error) {
	pages, err := Pages(ctx, c, listing, func(page []T) ([]T, error) { return page, nil })
	return slices.Concat(pages...), err
}
