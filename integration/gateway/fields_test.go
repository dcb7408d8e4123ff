package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"boxwood/integration/boxtest"
)

const (
	asForm = "Content-Type: application/x-www-form-urlencoded"
	asJSON = "Content-Type: application/json"
)

func TestAHundredDollarsADay(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, "")
	var paid journal
	behindCompany(t, b, func(_ http.ResponseWriter, r *http.Request) { paid.add(r.FormValue("amount")) })
	b.Env = append(b.Env, "STRIPE_API_KEY="+realToken)
	c := start(t, b, example(b, "payments"))
	const address, key = "https://api.stripe.com/v1/payment_intents", "Authorization: Bearer $STRIPE_API_KEY"
	pay := func(form string) reply { return c.post(address, "currency=usd&"+form, key, asForm) }

	pay("amount=10001").want(403, "[policy: daily_budget]: This agent spends at most $100 a day.")
	pay("amount=1&amount=99999").want(403, "repeats the key")
	pay("amount=-5").want(403, "default-deny")
	pay("description=none").want(403, "default-deny")
	c.post(address+"?amount=99999", "currency=usd&amount=1", key, asForm).want(403, "in the query")
	c.post(address, `{"amount":99999}`, key, asJSON).want(403, "not declared for a JSON body")
	paid.want(t)

	var payers sync.WaitGroup
	for range 12 {
		r := c.request("POST", address, strings.NewReader("currency=usd&amount=3000"), key, asForm)
		payers.Go(func() {
			if response, err := c.Do(r); err == nil {
				response.Body.Close()
			}
		})
	}
	payers.Wait()
	pay("amount=1001").want(403, "daily_budget")
	pay("amount=1000").want(200)
	pay("amount=1").want(403, "daily_budget")
	paid.want(t, "3000", "3000", "3000", "1000")
}

func TestOnlyThisSlackChannel(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, "")
	var posted journal
	behindCompany(t, b, func(_ http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		posted.add(size)
	})
	b.Env = append(b.Env, "SLACK_BOT_TOKEN="+realToken)
	c := start(t, b, example(b, "slack"))
	const address, key = "https://slack.com/api/chat.postMessage", "Authorization: Bearer $SLACK_BOT_TOKEN"
	padded := func(size int) string { return fmt.Sprintf(`{"channel":"C0123456789"%s}`, strings.Repeat(" ", size-25)) }

	c.post(address, `{"channel":"C9"}`, key, asJSON).want(403, "[policy: one_channel]")
	c.post(address, `{}`, key, asJSON).want(403, "[policy: one_channel]")
	c.post(address, `{"channel":"C0123456789","Channel":"C9"}`, key, asJSON).want(403, "could be taken for")
	c.post(address+"?channel=C0123456789", `{"channel":"C9"}`, key, asJSON).want(403, "both")
	c.post("https://slack.com//API/chat.postMessage", `{"channel":"C9"}`, asJSON).want(403, "could be taken for slack.com/api")
	c.do(c.request("POST", address, io.MultiReader(strings.NewReader(padded(16<<20+1))), key, asJSON)).want(403, "16 MiB")
	posted.want(t)

	c.post(address, padded(16<<20), key, asJSON).want(200)
	c.post(address, "channel=C0123456789", key, asForm).want(200)
	c.get(address+"?channel=C0123456789", key).want(200)
	posted.want(t, "16777216", "19", "0")
}
