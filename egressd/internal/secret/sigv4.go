package secret

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go/encoding/httpbinding"

	"boxwood/bus"
	"boxwood/services/config"
)

const payloadHeader = "X-Amz-Content-Sha256"

var (
	awsHost = regexp.MustCompile(`^(.+?)(?:\.vpce)?\.(?:amazonaws\.com(?:\.cn)?|api\.aws|on\.aws)$`)
	region  = regexp.MustCompile(`^(s3-)?((?:[a-z]{2}|eusc)(?:-[a-z]+)+-[0-9]+)$`)
	slashes = regexp.MustCompile(`//+`)
)

// signingNames lists the services that sign under another name than their host's.
var signingNames = map[string]string{
	"bedrock-runtime": "bedrock", "bedrock-agent": "bedrock", "bedrock-agent-runtime": "bedrock",
	"email": "ses", "lambda-url": "lambda", "s3-accesspoint": "s3", "s3-control": "s3", "s3-accelerate": "s3",
}

// scopeOf reads the service and the region from an AWS host's name. Labels before them, such as a
// bucket's, may look like anything, so it reads from the right.
func scopeOf(host string) (service, area string) {
	match := awsHost.FindStringSubmatch(host)
	if match == nil {
		return "", ""
	}
	labels := slices.DeleteFunc(strings.Split(match[1], "."), func(label string) bool { return label == "dualstack" })
	labels = append([]string{"", ""}, labels...)
	last, before := labels[len(labels)-1], labels[len(labels)-2]
	service, area = last, "us-east-1"
	if found := region.FindStringSubmatch(last); found != nil && found[1] != "" {
		service, area = "s3", found[2]
	} else if found != nil {
		service, area = before, last
	} else if region.MatchString(before) && !strings.HasPrefix(last, "s3") {
		area = before // DOMAIN.us-west-2.es
	}
	service = strings.TrimSuffix(service, "-fips")
	return cmp.Or(signingNames[service], service), area
}

func (b *Binding) scope(r *http.Request) (service, area string) {
	service, area = scopeOf(r.URL.Hostname())
	return cmp.Or(b.Service, service), cmp.Or(b.Region, area)
}

func (b *Binding) checkSignable(r *http.Request) error {
	if service, area := b.scope(r); service == "" || area == "" {
		return fmt.Errorf("%s does not name an AWS service and region; set secret.service and secret.region", r.URL.Hostname())
	}
	if strings.HasPrefix(r.Header.Get(payloadHeader), "STREAMING-AWS4-") {
		return errors.New("the body's chunks are signed with the placeholder keys; turn off the client's chunked payload signing")
	}
	return nil
}

// NeedsBody reports whether Attach must hash the body. S3 checks a hash that the client states, so an
// upload of any size can stream.
func (b *Binding) NeedsBody(r *http.Request) bool {
	if b.Scheme != config.FromAWS {
		return false
	}
	service, _ := b.scope(r)
	return service != "s3" || r.Header.Get(payloadHeader) == ""
}

func (b *Binding) sign(r *http.Request, credential bus.Credential, body func() io.Reader, now time.Time) error {
	service, area := b.scope(r)
	payload := r.Header.Get(payloadHeader)
	if b.NeedsBody(r) {
		hash := sha256.New()
		if _, err := io.Copy(hash, body()); err != nil {
			return err
		}
		stated := payload != ""
		if payload = hex.EncodeToString(hash.Sum(nil)); stated || service == "s3" {
			r.Header.Set(payloadHeader, payload)
		}
	}
	r.Header.Del("X-Amz-Security-Token")
	r.URL.RawQuery = strings.Join(pairsWithout(r.URL.RawQuery, "X-Amz-Algorithm", "X-Amz-Credential", "X-Amz-Date",
		"X-Amz-Expires", "X-Amz-Security-Token", "X-Amz-Signature", "X-Amz-SignedHeaders"), "&")

	// The path is signed as the service will read it, and sent as it was decided.
	sent := *r.URL
	if service == "s3" {
		r.URL.RawPath = httpbinding.EscapePath(r.URL.Path, false)
	} else {
		r.URL.Opaque = slashes.ReplaceAllString(r.URL.EscapedPath(), "/")
	}
	keys := aws.Credentials{AccessKeyID: credential.AccessKeyID, SecretAccessKey: credential.Value, SessionToken: credential.SessionToken}
	err := v4.NewSigner().SignHTTP(r.Context(), keys, r, payload, service, area, now, func(o *v4.SignerOptions) {
		o.DisableURIPathEscaping = service == "s3"
	})
	r.URL.RawPath, r.URL.Opaque = sent.RawPath, ""
	return err
}
