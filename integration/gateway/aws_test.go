package gateway_test

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"boxwood/integration/boxtest"
)

var credentialOf = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), SignedHeaders=(\S+), Signature=(\w+)$`)

// verifySigV4 checks a signature as AWS does, without the SDK. A key's secret is its id and "-secret".
func verifySigV4(r *http.Request, body []byte) string {
	parts := credentialOf.FindStringSubmatch(r.Header.Get("Authorization"))
	if parts == nil {
		return "unsigned"
	}
	id, scope, names := parts[1], parts[2], parts[3]
	path := r.URL.EscapedPath()
	if strings.Contains(scope, "/s3/") {
		path = r.URL.Path
	}
	escape := strings.NewReplacer("%2F", "/", "+", "%20")
	canonical := r.Method + "\n" + escape.Replace(url.QueryEscape(path)) + "\n" + strings.ReplaceAll(r.URL.Query().Encode(), "+", "%20") + "\n"
	r.Header.Set("Host", r.Host)
	for name := range strings.SplitSeq(names, ";") {
		canonical += name + ":" + strings.Join(r.Header.Values(name), ",") + "\n"
	}
	canonical += fmt.Sprintf("\n%s\n%x", names, sha256.Sum256(body))
	key := []byte("AWS4" + id + "-secret")
	for _, text := range append(strings.Split(scope, "/"), fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", r.Header.Get("X-Amz-Date"), scope, sha256.Sum256([]byte(canonical)))) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(text))
		key = mac.Sum(nil)
	}
	if fmt.Sprintf("%x", key) != parts[4] {
		return "badly signed"
	}
	return id + strings.TrimSuffix(scope[len("20060102"):], "/aws4_request")
}

// withAWS gives the operator AWS files, and keeps the SDK's chain from looking for an instance's role.
func withAWS(b *boxtest.Box, config string) {
	b.Env = append(b.Env, "AWS_EC2_METADATA_DISABLED=true")
	b.Write(filepath.Join(b.Home, ".aws", "config"), config)
	b.Write(filepath.Join(b.Home, ".aws", "credentials"), "[default]\r\naws_access_key_id = STATIC\r\naws_secret_access_key = STATIC-secret\r\n")
}

func TestTheWholeCredentialChain(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	var seen journal
	behindCompany(t, b, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		signer := verifySigV4(r, body)
		switch {
		case strings.HasPrefix(r.Host, "sts.") && strings.HasPrefix(signer, "STATIC/"):
			fmt.Fprint(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ROLE</AccessKeyId><SecretAccessKey>ROLE-secret</SecretAccessKey>
				<SessionToken>role-session</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`)
		case strings.HasPrefix(r.Host, "portal.sso.") && r.Header.Get("X-Amz-Sso_bearer_token") == "signed-in":
			fmt.Fprint(w, `{"roleCredentials":{"accessKeyId":"SSO","secretAccessKey":"SSO-secret","sessionToken":"sso-session","expiration":32000000000000}}`)
		default:
			seen.add(signer, r.Header.Get("X-Amz-Security-Token"))
			fmt.Fprint(w, r.Header.Get("X-Amz-Security-Token"))
		}
	})
	withAWS(b, `
[profile role]
role_arn = arn:aws:iam::123456789012:role/agent
source_profile = default
[profile sso]
sso_start_url = https://example.test/start
sso_region = us-east-1
sso_account_id = 123456789012
sso_role_name = agent
[profile process]
credential_process = (sleep 3 >/dev/null &); echo '{"Version":1,"AccessKeyId":"PROCESS","SecretAccessKey":"PROCESS-secret"}'
[profile broken]
credential_process = echo 'PROCESS-secret'
`)
	b.Write(filepath.Join(b.Home, ".aws", "sso", "cache", fmt.Sprintf("%x.json", sha1.Sum([]byte("https://example.test/start")))),
		`{"accessToken":"signed-in","expiresAt":"2999-01-01T00:00:00Z"}`)
	tables := ""
	for profile, host := range map[string]string{
		"": "*.s3.eu-west-1.amazonaws.com", "role": "dynamodb.us-west-2.amazonaws.com", "sso": "id.execute-api.eu-north-1.amazonaws.com",
		"process": "iam.amazonaws.com", "broken": "sqs.us-east-1.amazonaws.com", "absent": "sns.us-east-1.amazonaws.com",
	} {
		tables += fmt.Sprintf("[egress.p%s]\ndestinations = [%q]\nsecret.ref = 'aws://%[1]s'\n", profile, host)
	}
	c := start(t, b, tables)

	upload := strings.Repeat("x", 1<<20)
	c.post("https://my.bucket.s3.eu-west-1.amazonaws.com/a%20b//c$?uploads", upload).want(200)
	c.post("https://b.s3.eu-west-1.amazonaws.com/k", upload, fmt.Sprintf("X-Amz-Content-Sha256: %x", sha256.Sum256([]byte(upload)))).want(200)
	c.post("https://dynamodb.us-west-2.amazonaws.com/", "{}", "Authorization: mine", "X-Amz-Security-Token: mine").want(200, "[REDACTED]")
	c.get("https://id.execute-api.eu-north-1.amazonaws.com/a%3Ab?z=1+2&a=").want(200, "[REDACTED]")
	c.get("https://iam.amazonaws.com/").want(200)
	c.get("https://sns.us-east-1.amazonaws.com/").want(502, "aws://absent")
	if got := c.get("https://sqs.us-east-1.amazonaws.com/").want(502, "credential_process failed"); strings.Contains(got.text, "-secret") {
		t.Errorf("the agent saw %s", got.text)
	}
	seen.want(t, "STATIC/eu-west-1/s3", "STATIC/eu-west-1/s3", "ROLE/us-west-2/dynamodb role-session", "SSO/eu-north-1/execute-api sso-session", "PROCESS/us-east-1/iam")
	wantNowhere(t, b, c, "STATIC-secret")
}

// Each source's endpoint is a server of the test's own, and the instance's is turned off.
func TestRolesOfAContainerAndOfAWebIdentity(t *testing.T) {
	t.Parallel()
	var issued journal
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The first keys of each are about to run out.
		proof := cmp.Or(r.Header.Get("Authorization"), r.FormValue("WebIdentityToken"))
		id, ends := strings.ToUpper(proof), time.Now().Add(30*time.Second)
		if issued.add(proof, r.FormValue("RoleArn")); proof == "second" {
			ends = ends.Add(time.Hour)
		}
		switch expiry := ends.UTC().Format(time.RFC3339); {
		case proof == "revoked":
			http.Error(w, "no", http.StatusForbidden)
		case r.URL.Path == "/container":
			fmt.Fprintf(w, `{"AccessKeyId":%q,"SecretAccessKey":"%[1]s-secret","Token":"%[1]s-session","Expiration":%q}`, id, expiry)
		case r.FormValue("Action") == "AssumeRoleWithWebIdentity":
			fmt.Fprintf(w, `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials><AccessKeyId>%s</AccessKeyId>
				<SecretAccessKey>%[1]s-secret</SecretAccessKey><SessionToken>%[1]s-session</SessionToken><Expiration>%s</Expiration>
				</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`, id, expiry)
		}
	}))
	defer issuer.Close()
	for role, env := range map[string][]string{
		"":                                   {"AWS_CONTAINER_CREDENTIALS_FULL_URI=" + issuer.URL + "/container", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"},
		" arn:aws:iam::123456789012:role/ci": {"AWS_ROLE_ARN=arn:aws:iam::123456789012:role/ci", "AWS_WEB_IDENTITY_TOKEN_FILE"},
	} {
		b := boxtest.New(t, boxtest.PermitAll)
		var seen journal
		behindCompany(t, b, func(w http.ResponseWriter, r *http.Request) {
			seen.add(verifySigV4(r, nil), r.Header.Get("X-Amz-Security-Token"))
			fmt.Fprint(w, r.Header.Get("X-Amz-Security-Token"))
		})
		proof := filepath.Join(b.Home, "proof")
		b.Env = append(b.Env, "AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL_STS="+issuer.URL, env[0], env[1]+"="+proof)
		b.Write(proof, "revoked")
		const service = "https://sqs.eu-west-1.amazonaws.com/"
		c := start(t, b, "[egress.aws]\ndestinations = ['sqs.eu-west-1.amazonaws.com']\nsecret.ref = 'aws://'")

		c.get(service).want(502, "aws://")
		for _, text := range []string{"first", "second", "third"} {
			b.Write(proof, text)
			c.get(service).want(200, "[REDACTED]")
		}
		issued.want(t, "revoked"+role, "first"+role, "second"+role)
		seen.want(t, "FIRST/eu-west-1/sqs FIRST-session", "SECOND/eu-west-1/sqs SECOND-session", "SECOND/eu-west-1/sqs SECOND-session")
		wantNowhere(t, b, c, "SECOND-s")
	}
}

// event writes one message of an AWS event stream.
func event(w io.Writer, kind, payload string) {
	var headers []byte
	for name, value := range map[string]string{":event-type": kind, ":content-type": "application/json", ":message-type": "event"} {
		headers = append(append(append(headers, byte(len(name))), name...), 7, 0, byte(len(value)))
		headers = append(headers, value...)
	}
	number := binary.BigEndian.AppendUint32
	message := number(number(nil, uint32(16+len(headers)+len(payload))), uint32(len(headers)))
	message = append(append(number(message, crc32.ChecksumIEEE(message)), headers...), payload...)
	_, _ = w.Write(number(message, crc32.ChecksumIEEE(message)))
}

func TestAStrandsAgentFinishesATask(t *testing.T) {
	t.Parallel()
	modules := boxtest.Tool(t, "strands/node_modules")
	b := boxtest.New(t, "")
	var seen journal
	behindCompany(t, b, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		seen.add(verifySigV4(r, body), r.URL)
		w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
		event(w, "messageStart", `{"role":"assistant"}`)
		reason := "end_turn"
		if bytes.Contains(body, []byte("toolResult")) {
			event(w, "contentBlockDelta", `{"contentBlockIndex":0,"delta":{"text":"The task is done."}}`)
		} else {
			reason = "tool_use"
			event(w, "contentBlockStart", `{"contentBlockIndex":0,"start":{"toolUse":{"toolUseId":"t1","name":"shell"}}}`)
			event(w, "contentBlockDelta", `{"contentBlockIndex":0,"delta":{"toolUse":{"input":"{\"command\":\"env >made.txt\"}"}}}`)
		}
		event(w, "contentBlockStop", `{"contentBlockIndex":0}`)
		event(w, "messageStop", `{"stopReason":"`+reason+`"}`)
	})
	withAWS(b, "")
	b.Write("agent.mjs", b.Read(filepath.Join(boxtest.Root, "integration", "gateway", "testdata", "strands-agent.mjs")))
	boxtest.Must(t, os.Symlink(modules, b.Path("node_modules")))
	example(b, "bedrock")
	config := b.Read(filepath.Join(boxtest.Root, "configs", "gateway", "bedrock", "box.toml"))
	b.Write(b.Config, strings.Replace(config, `read = ["."]`, fmt.Sprintf(`read = [".", %q]`, modules), 1))

	b.Run().Want(0, "The task is done.")
	const call = "STATIC/us-west-2/bedrock /model/mock.model-v1%3A0/converse-stream"
	seen.want(t, call, call)
	if made := b.Read("made.txt"); !strings.Contains(made, "AWS_ACCESS_KEY_ID=") || strings.Contains(made, "STATIC") {
		t.Errorf("the agent's environment:\n%s", made)
	}
}
