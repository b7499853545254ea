package download

import (
	"context"
	"net/http"
	"path"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// longestWait is the most that a server's Retry-After is obeyed for. Past it, failing serves the user better.
const longestWait = time.Minute

func askedWait(response *http.Response) time.Duration {
	return retryablehttp.DefaultBackoff(0, 0, 0, response)
}

func checkRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if askedWait(response) > longestWait {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

// announcedBackoff says why there is a pause, if it is long enough to wonder at.
func (c *Client) announcedBackoff(url string) retryablehttp.Backoff {
	return func(shortest, longest time.Duration, attempt int, response *http.Response) time.Duration {
		wait, cause := retryablehttp.DefaultBackoff(shortest, longest, attempt, response), "did not answer"
		if response != nil {
			cause = "answered " + response.Status
		}
		if wait >= time.Second {
			c.UI.Say("the server %s for %s; waiting %v to try again", cause, path.Base(url), wait.Round(time.Second))
		}
		return wait
	}
}
