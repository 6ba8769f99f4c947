package clustersource

import (
	"errors"
	"net"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Complaint logs a lasting error when it begins, when its cause changes, and
// once a minute in between. It is for one goroutine.
type Complaint struct {
	cause string
	at    time.Time
}

// Log reports one more occurrence of the error.
func (c *Complaint) Log(log logr.Logger, err error, message string) {
	if cause := Cause(err); cause != c.cause || time.Since(c.at) > time.Minute {
		c.cause, c.at = cause, time.Now()
		log.Error(err, message)
	}
}

// Clear notes that the error has ended, and reports whether there was one.
func (c *Complaint) Clear() bool {
	had := c.cause != ""
	c.cause = ""
	return had
}

// Cause words a failed request so that its retries read the same: in the
// server's own words, or without the port numbers of a network error.
func Cause(err error) string {
	var status apierrors.APIStatus
	if errors.As(err, &status) {
		return status.Status().Message
	}
	if errors.As(err, new(net.Error)) {
		return "the API server does not answer"
	}
	return err.Error()
}
