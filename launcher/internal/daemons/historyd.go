package daemons

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"boxwood/bus"
	"boxwood/services/chain"
	"boxwood/services/config"
	"boxwood/services/history"
	"boxwood/services/link"
	"boxwood/services/sandbox"
)

func init() { Register("historyd", historyd) }

func historyd(b *Box) (*Daemon, error) {
	c := b.Config
	setup := &bus.HistorydSetup{
		BoxDir: c.BoxDir, Name: c.Name, Run: b.RunID, Traceparent: os.Getenv("TRACEPARENT"),
		MaxAge: c.History.MaxAge, MaxBytes: c.History.MaxBytes, Fleet: c.Fleet != nil,
	}
	folders := []string{string(history.In(c.BoxDir)), filepath.Dir(history.DefaultRecords(c.BoxDir).File)}
	for _, folder := range folders {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return nil, err
		}
	}
	listener, port, err := b.Listen(0)
	if err != nil {
		return nil, err
	}
	d := &Daemon{
		Eager:   true,
		Profile: sandbox.Profile{Grants: sandbox.Trees(sandbox.Read|sandbox.Write, folders...)},
		Setup:   func() (any, error) { return setup, nil },
		Files:   map[string]*os.File{bus.TelemetryListener: listener},
		Furnish: func(process *config.Process, s *Sandbox) error {
			if process == &c.Agent {
				furnishTelemetry(s, port, setup.Traceparent)
			}
			return nil
		},
	}
	if c.History.SigningKey != "" {
		if setup.SigningKey, err = chain.ReadPrivateKey(c.History.SigningKey); err != nil {
			return nil, c.Refuse("history.signing_key", err.Error())
		}
	}
	for _, table := range c.Telemetry {
		declare := declareRecordFile
		if table.Kind == "otlp" {
			declare = declareCollector
		}
		target := bus.Target{Name: table.Name, Include: table.Include}
		if err := declare(d, table, &target); err != nil {
			return nil, c.Refuse("telemetry."+table.Name, err.Error())
		}
		setup.Targets = append(setup.Targets, target)
	}
	return d, nil
}

func furnishTelemetry(s *Sandbox, port int, traceparent string) {
	endpoint := fmt.Sprintf("http://127.0.0.1:%d", port)
	s.Env["OTEL_EXPORTER_OTLP_ENDPOINT"] = endpoint
	s.Env["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"] = endpoint + "/v1/traces"
	s.Env["OTEL_EXPORTER_OTLP_PROTOCOL"] = "http/protobuf"
	if _, declared := s.Env["TRACEPARENT"]; !declared && traceparent != "" {
		s.Env["TRACEPARENT"] = traceparent
	}
}

// declareRecordFile opens the file here, so that historyd gets that file and not its folder.
func declareRecordFile(d *Daemon, table config.Telemetry, target *bus.Target) error {
	if len(d.Files) >= link.MaxFiles/2 {
		return fmt.Errorf("a box may have at most %d file targets; remove some", link.MaxFiles/2-1)
	}
	if err := os.MkdirAll(filepath.Dir(table.Destination), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(table.Destination, os.O_RDWR|os.O_APPEND|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
	if err != nil {
		return fmt.Errorf("%w; name a file that you can write", err)
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return errors.Join(file.Close(), fmt.Errorf("%s is not a regular file; name one, and follow it with `tail -f`", table.Destination))
	}
	target.File, d.Files[table.Destination] = table.Destination, file
	return nil
}

func declareCollector(d *Daemon, table config.Telemetry, target *bus.Target) error {
	address, err := url.Parse(table.Destination)
	if err != nil {
		return err
	}
	service := address.Port()
	if service == "" {
		service = address.Scheme
	}
	port, err := net.LookupPort("tcp", service)
	if err != nil {
		return err
	}
	target.URL = table.Destination
	reachHosts(d, port)
	if table.SecretEnv == "" {
		return nil
	}
	secret := strings.TrimSpace(os.Getenv(table.SecretEnv))
	if secret == "" {
		return fmt.Errorf("its secret is env://%s, which is not set; export %[1]s before starting the box", table.SecretEnv)
	}
	if strings.EqualFold(table.SecretHeader, "Authorization") && !strings.Contains(secret, " ") {
		secret = "Bearer " + secret
	}
	target.Headers = map[string]string{table.SecretHeader: secret}
	return nil
}

// reachHosts lets historyd resolve a name, check a certificate and connect to a port.
func reachHosts(d *Daemon, port int) {
	const dns = 53
	if d.Profile.Network != sandbox.HostNetwork {
		d.Profile.Network, d.Profile.Ports = sandbox.HostNetwork, []int{dns}
		trust := slices.Clone(networkReads)
		if file, err := filepath.Abs(os.Getenv("SSL_CERT_FILE")); err == nil && os.Getenv("SSL_CERT_FILE") != "" {
			trust, d.Env = append(trust, file), append(d.Env, "SSL_CERT_FILE="+file)
		}
		d.Profile.Grants = append(d.Profile.Grants, sandbox.IfPresent(sandbox.Read, trust...)...)
	}
	d.Profile.Ports = append(d.Profile.Ports, port)
}
