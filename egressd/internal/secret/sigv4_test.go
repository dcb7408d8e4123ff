package secret

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"boxwood/bus"
	"boxwood/services/config"
)

func signature(t *testing.T, secret config.Secret, keys bus.Credential, at time.Time, method, url string, header http.Header, body string) string {
	t.Helper()
	r, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	// The client has signed with the placeholder keys.
	r.Header = http.Header{"Authorization": {"AWS4-HMAC-SHA256 x"}, "X-Amz-Date": {"20000101T000000Z"}, "X-Amz-Security-Token": {"x"}}
	for name, values := range header {
		r.Header[name] = values
	}
	secret.Scheme = config.FromAWS
	decided := r.URL.EscapedPath()
	if err := Bind(secret, "", nil).sign(r, keys, func() io.Reader { return strings.NewReader(body) }, at); err != nil {
		t.Fatal(err)
	}
	if sent, _, _ := strings.Cut(r.URL.RequestURI(), "?"); sent != decided {
		t.Errorf("%s is sent as %s", decided, sent)
	}
	_, signed, _ := strings.Cut(r.Header.Get("Authorization"), "Signature=")
	return signed
}

// The signatures are those of AWS's Signature Version 4 test suite, under each case's name there.
func TestPublishedSuite(t *testing.T) {
	for name, c := range map[string]struct {
		method, target string
		header         http.Header
		body, token    string
		want           string
	}{
		"get-vanilla":                      {target: "/", want: "5fa00fa31553b73ebf1942676e86291e8372ff2a2260956d9b8aae1d763fbf31"},
		"get-vanilla-query-order-key-case": {target: "/?Param2=value2&Param1=value1", want: "b97d918cfa904a5beff61c982a1b6f458b799221646efd99d3219ec94cdf2500"},
		"get-vanilla-query-order-encoded":  {target: "/?Param-3=Value3&Param=Value2&%E1%88%B4=Value1", want: "371d3713e185cc334048618a97f809c9ffe339c62934c032af5a0e595648fcac"},
		"get-vanilla-utf8-query":           {target: "/?\u1234=bar", want: "2cdec8eed098649ff3a119c94853b13c643bcf08f8b0a1d91e12c9027818dd04"},
		"get-slashes-normalized":           {target: "//example//", want: "9a624bd73a37c9a373b5312afbebe7a714a789de108f0bdfe846570885f57e84"},
		"get-unreserved": {
			target: "/-._~0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz",
			want:   "07ef7494c76fa4850883e2b006601f940f8a34d404d0cfa977f52a65bbf5f24f",
		},
		"get-vanilla-with-session-token": {
			target: "/", token: "6e86291e8372ff2a2260956d9b8aae1d763fbf315fa00fa31553b73ebf194267",
			want: "07ec1639c89043aa0e3e2de82b96708f198cceab042d4a97044c66dd9f74e7f8",
		},
		"get-header-key-duplicate": {
			target: "/", header: http.Header{"My-Header1": {"value2", "value2", "value1"}},
			want: "c9d5ea9f3f72853aea855b47ea873832890dbdd183b4468f858259531a5138ea",
		},
		"get-header-value-trim": {
			target: "/", header: http.Header{"My-Header1": {" value1"}, "My-Header2": {` "a   b   c"`}},
			want: "acc3ed3afb60bb290fc8d2dd0098b9911fcaa05412b367055dee359757a9c736",
		},
		"post-vanilla":       {method: "POST", target: "/", want: "5da7c1a2acd57cee7505fc6676e4e544621c30862966e37dddb68e92efbe5d6b"},
		"post-vanilla-query": {method: "POST", target: "/?Param1=value1", want: "28038455d6de14eafc1f9222cf5aa6f1a96197d7deb8263271d420d138af7f11"},
		"post-x-www-form-urlencoded": {
			method: "POST", target: "/", body: "Param1=value1",
			header: http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, payloadHeader: {"the client's"}},
			want:   "d3875051da38690788ef43de4db0d8f280229d82040bfac253562e56c3f20e0b",
		},
	} {
		keys := bus.Credential{AccessKeyID: "AKIDEXAMPLE", Value: "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY", SessionToken: c.token}
		at := time.Date(2015, 8, 30, 12, 36, 0, 0, time.UTC)
		if got := signature(t, config.Secret{Service: "service"}, keys, at, c.method, "https://example.amazonaws.com"+c.target, c.header, c.body); got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

// The signatures are those of the examples in S3's API reference, which use a virtual host.
func TestPublishedS3Examples(t *testing.T) {
	keys := bus.Credential{AccessKeyID: "AKIAIOSFODNN7EXAMPLE", Value: "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"}
	sign := func(target string, header http.Header) string {
		return signature(t, config.Secret{}, keys, time.Date(2013, 5, 24, 0, 0, 0, 0, time.UTC), "GET", "https://examplebucket.s3.amazonaws.com"+target, header, "")
	}
	if got := sign("/test.txt", http.Header{"Range": {"bytes=0-9"}}); got != "f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41" {
		t.Errorf("GET Object: %s", got)
	}
	if got := sign("/?max-keys=2&prefix=J", nil); got != "34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7" {
		t.Errorf("List Objects: %s", got)
	}
	if sign("/test$file", nil) != sign("/test%24file", nil) || sign("/a//b", nil) == sign("/a/b", nil) {
		t.Error("S3 signs a key as it decodes it, and merges no slashes")
	}
}

func TestScopeOf(t *testing.T) {
	for host, want := range map[string]string{
		"sts.amazonaws.com":                                     "sts us-east-1",
		"bedrock-runtime.us-west-2.amazonaws.com":               "bedrock us-west-2",
		"bedrock-runtime-fips.us-gov-west-1.amazonaws.com":      "bedrock us-gov-west-1",
		"bedrock-mantle.us-west-2.api.aws":                      "bedrock-mantle us-west-2",
		"vpce-1.bedrock-runtime.eu-west-1.vpce.amazonaws.com":   "bedrock eu-west-1",
		"id.execute-api.eu-north-1.amazonaws.com":               "execute-api eu-north-1",
		"id.lambda-url.us-east-2.on.aws":                        "lambda us-east-2",
		"search-x.us-west-2.es.amazonaws.com":                   "es us-west-2",
		"dynamodb.cn-north-1.amazonaws.com.cn":                  "dynamodb cn-north-1",
		"my.dotted.bucket.s3.dualstack.eu-west-3.amazonaws.com": "s3 eu-west-3",
		"bucket.s3-us-west-2.amazonaws.com":                     "s3 us-west-2",
		"eu-west-1.s3.amazonaws.com":                            "s3 us-east-1",
		"amazonaws.com.example.com":                             " ",
	} {
		if service, area := scopeOf(host); service+" "+area != want {
			t.Errorf("%s: got %s %s, want %s", host, service, area, want)
		}
	}
}
