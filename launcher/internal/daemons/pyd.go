package daemons

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"boxwood/bus"
	"boxwood/launcher/internal/cpython"
	"boxwood/services/call"
	"boxwood/services/link"
	"boxwood/services/sandbox"
)

func init() { Register(string(bus.Pyd), pyd) }

func pyd(b *Box) (*Daemon, error) {
	c := b.Config
	find := sync.OnceValues(func() (*cpython.Installation, error) {
		return cpython.Find(os.Getenv("PATH"), c.Home, []string{c.Workspace, c.DataDir})
	})
	private := cpython.PrivateFolder(c.BoxDir)
	return &Daemon{
		LateProfile:  func() sandbox.Profile { return gateProfile(b) },
		AgentSockets: []string{string(bus.ServicePython)},
		Setup: func() (any, error) {
			setup := bus.PydSetup{Files: gateSettings(b), Private: private}
			python, err := find()
			if err != nil {
				setup.Missing = err.Error()
				return setup, nil
			}
			profile, err := interpreterProfile(b, python)
			for _, grant := range profile.Grants {
				setup.Library = append(setup.Library, cmp.Or(grant.At, grant.Path))
			}
			setup.UserSite = python.UserSite
			return setup, err
		},
		Services: map[bus.Service]func(bus.Identity, *link.Conn){
			bus.ServiceCPython: func(_ bus.Identity, conn *link.Conn) {
				call.Serve(conn, func(ctx context.Context, request *call.Call) call.Exit {
					python, err := find()
					status := call.Failed
					if err == nil {
						status, err = runInterpreter(ctx, b, python, request)
					}
					if err != nil {
						return call.Exit{Status: call.Failed, Error: err.Error()}
					}
					return call.Exit{Status: status}
				})
			},
		},
	}, nil
}

// interpreterProfile holds the installation, the gateway's certificate, and nothing of the operator's.
func interpreterProfile(b *Box, python *cpython.Installation) (sandbox.Profile, error) {
	profile := sandbox.Profile{Libraries: true, Fork: true, FixedMetadata: true, OwnSockets: true, Network: sandbox.Loopback}
	profile.Grants = slices.Concat(
		sandbox.Trees(sandbox.Exec, python.Program),
		sandbox.IfPresent(sandbox.Exec, python.Libraries...),
		sandbox.IfPresent(sandbox.Read, cpython.SystemData...),
	)
	agent, err := b.Sandbox(&b.Config.Agent)
	if err != nil {
		return profile, err
	}
	for _, grant := range agent.Profile.Grants {
		if sandbox.Within(grant.Path, filepath.Join(b.Config.BoxDir, "trust")) {
			profile.Grants = append(profile.Grants, grant)
		}
	}
	return profile, nil
}

func runInterpreter(ctx context.Context, b *Box, python *cpython.Installation, request *call.Call) (int, error) {
	profile, err := interpreterProfile(b, python)
	if err != nil {
		return 0, err
	}
	if err := cpython.GrantPrivateFolder(&profile, b.Config.BoxDir); err != nil {
		return 0, err
	}
	job := Job{
		Profile: profile, Path: python.Program, Args: append([]string{python.Program}, request.Argv...),
		Env: []string{"PYTHONUTF8=1"}, Dir: "/", Files: map[int]*os.File{},
	}
	for number, file := range request.Files {
		job.Files[number] = file
	}
	process, err := b.Start(job)
	if err != nil {
		return 0, err
	}
	link.CloseAll(request.Files)
	defer context.AfterFunc(ctx, process.Kill)()
	return process.Wait(), nil
}
