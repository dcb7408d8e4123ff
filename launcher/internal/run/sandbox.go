package run

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"boxwood/launcher/internal/daemons"
	"boxwood/launcher/internal/operator"
	"boxwood/launcher/internal/space"
	"boxwood/services/config"
	"boxwood/services/sandbox"
)

// Sandbox implements daemons.Launcher.
func (r *run) Sandbox(process *config.Process) (*daemons.Sandbox, error) {
	s := &daemons.Sandbox{Profile: r.plans[process.Caller].Profile, Env: maps.Clone(process.Env)}
	p := &s.Profile
	p.Grants, p.Masks, p.Links = slices.Clone(p.Grants), slices.Clone(p.Masks), slices.Clone(p.Links)
	user := strings.TrimPrefix(operator.Name(), "uid ") // an account may have no name
	s.Env["USER"], s.Env["PWD"] = user, process.Workspace
	tempDir := r.box.TempDir
	if mountsKeepGrants {
		p.Texts = identityFiles(user, s.Env["HOME"])
	} else if p.Scratch == sandbox.OwnScratch {
		tempDir = filepath.Join(r.dir, process.Caller)
		if err := os.MkdirAll(tempDir, 0o700); err != nil {
			return nil, err
		}
		p.Grants = append(p.Grants, sandbox.Grant{Path: tempDir, Access: sandbox.Exec | sandbox.Write})
	}
	if s.Env["TMPDIR"] == "" {
		s.Env["TMPDIR"] = tempDir
	}
	if process == &r.cfg.Agent {
		r.giveSockets(s)
	}
	for _, name := range slices.Sorted(maps.Keys(r.declared)) {
		if furnish := r.declared[name].Furnish; furnish != nil {
			if err := furnish(process, s); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

func (r *run) giveSockets(s *daemons.Sandbox) {
	for _, socket := range r.sockets {
		grant := sandbox.Grant{Path: socket, Access: sandbox.Connect}
		if mountsKeepGrants {
			grant.At = filepath.Join(sandbox.Inside, filepath.Base(socket))
		} else {
			s.Env[sandbox.SocketsVariable] = filepath.Dir(socket)
		}
		s.Profile.Grants = append(s.Profile.Grants, grant)
	}
}

// identityFiles stand in for the host's, which name its other users and machines.
func identityFiles(user, home string) []sandbox.Text {
	field := strings.NewReplacer(":", "_", "\n", "_").Replace
	host, _ := os.Hostname()
	uid, gid := os.Geteuid(), os.Getegid()
	return []sandbox.Text{
		{Path: "/etc/passwd", Content: fmt.Sprintf("%s:x:%d:%d::%s:/bin/bash\n", field(user), uid, gid, field(home))},
		{Path: "/etc/group", Content: fmt.Sprintf("%s:x:%d:\n", field(user), gid)},
		{Path: "/etc/hosts", Content: "127.0.0.1 localhost " + host + "\n::1 localhost\n"},
		{Path: "/etc/nsswitch.conf", Content: "hosts: files\n"},
	}
}

// complete adds what only the run knows. Where the box's loopback is the host's, a profile's part of it
// is the box's own listeners and the declared ports.
func (r *run) complete(p *sandbox.Profile) {
	p.AnyOwner = r.anyOwner && len(p.Grants)+len(p.Served) > 0
	if mountsKeepGrants || p.Network != sandbox.Loopback {
		return
	}
	p.Ports = slices.Clone(r.ports)
	for _, port := range r.cfg.Inbound {
		p.Ports, p.Listens = append(p.Ports, port.Box), append(p.Listens, port.Box)
	}
}

// Start implements daemons.Launcher.
func (r *run) Start(job daemons.Job) (daemons.Process, error) {
	p, err := r.prepare(job, space.Command{})
	if err == nil {
		err = r.release(p)
	}
	r.space.Prefork() // one job is often followed by another
	return p, err
}

// prepare has a job's sandbox built. command holds what only the agent has.
func (r *run) prepare(job daemons.Job, command space.Command) (_ *space.Process, err error) {
	command.Profile, command.Path, command.Args, command.Env = job.Profile, job.Path, job.Args, job.Env
	command.Dir, command.Files, command.Umask = job.Dir, job.Files, job.Umask
	if plan := r.plans[job.Caller]; plan != nil {
		command.Folders = []string{filepath.Clean(plan.Process.Env["HOME"])}
	}
	r.complete(&command.Profile)
	if command.Profile.Served, err = r.serve(job.Caller, job.Profile.Served); err != nil {
		return nil, err
	}
	return r.space.Prepare(command)
}

// release lets a prepared job run, unless the run is ending.
func (r *run) release(p *space.Process) error {
	if r.ctx.Err() != nil {
		p.Kill()
		return errEnding
	}
	if err := p.Run(); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closing {
		p.Kill()
	}
	r.jobs[p] = true
	go func() {
		<-p.Gone()
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.jobs, p)
	}()
	return nil
}

var errEnding = errors.New("the box is ending")

// killJobs ends the agent's sandbox and every other that a job runs in, now or later.
func (r *run) killJobs() {
	r.cancel(errEnding)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closing = true
	for p := range r.jobs {
		p.Kill()
	}
}
