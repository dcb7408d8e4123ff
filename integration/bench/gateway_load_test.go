package bench_test

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// The client must run inside each sandbox, so this program is also the client.
func init() {
	if len(os.Args) == 3 && os.Args[1] == "gateway-load" {
		_ = json.NewEncoder(os.Stdout).Encode(loadGateway(os.Args[2]))
		os.Exit(0)
	}
}

// gatewayFigures are one path's. The times are medians, in milliseconds.
type gatewayFigures struct {
	Request, NewConnection float64
	PerSecond, MBPerSecond float64
	Issuer                 string // of the certificate that the client saw
}

const gatewayPhase = 700 * time.Millisecond

// loadGateway is an HTTP/1.1 client of $HTTPS_PROXY, if that is set.
func loadGateway(origin string) (figures gatewayFigures) {
	newClient := func() *http.Client {
		transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableCompression: true}
		if proxy, err := url.Parse(os.Getenv("HTTPS_PROXY")); err == nil && proxy.Host != "" {
			transport.Proxy = http.ProxyURL(proxy)
		}
		return &http.Client{Transport: transport, Timeout: time.Minute}
	}
	var once sync.Once
	get := func(client *http.Client, size int64) {
		reply, err := client.Get(fmt.Sprint(origin, "/", size))
		if err != nil {
			panic(err)
		}
		defer reply.Body.Close()
		once.Do(func() { figures.Issuer = reply.TLS.PeerCertificates[0].Issuer.String() })
		if got, err := io.Copy(io.Discard, reply.Body); got != size || reply.StatusCode != http.StatusOK {
			panic(fmt.Sprint(reply.Status, " with ", got, " bytes: ", err))
		}
	}
	median := func(step func()) float64 {
		var times []time.Duration
		for end := time.Now().Add(gatewayPhase); time.Now().Before(end); {
			began := time.Now()
			step()
			times = append(times, time.Since(began))
		}
		slices.Sort(times)
		return times[len(times)/2].Seconds() * 1000
	}

	kept := newClient()
	get(kept, 1<<10)
	figures.Request = median(func() { get(kept, 1<<10) })
	figures.NewConnection = median(func() {
		fresh := newClient()
		get(fresh, 1<<10)
		fresh.CloseIdleConnections()
	})
	const large = 32e6
	figures.MBPerSecond = large / 1e3 / median(func() { get(kept, large) })

	var clients []*http.Client
	for range 16 {
		clients = append(clients, newClient())
		get(clients[len(clients)-1], 1<<10)
	}
	var done atomic.Int64
	var running sync.WaitGroup
	began := time.Now()
	for _, client := range clients {
		running.Go(func() {
			for ; time.Since(began) < 2*gatewayPhase; done.Add(1) {
				get(client, 1<<10)
			}
		})
	}
	running.Wait()
	figures.PerSecond = float64(done.Load()) / time.Since(began).Seconds()
	return figures
}
