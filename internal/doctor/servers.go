package doctor

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"slices"
	"strings"
	"time"

	"scrimp/internal/catalog"
	"scrimp/internal/config"
	"scrimp/internal/home"
	"scrimp/internal/login"
	"scrimp/internal/protocol"
	"scrimp/internal/rawjson"
	"scrimp/internal/safetext"
	"scrimp/internal/upstream"
)

// checkServers starts the servers side by side. It also returns the catalogs of those that gave one.
func checkServers(ctx context.Context, opts Options) ([]Check, map[string]*catalog.Catalog) {
	cfg := *opts.Config
	cfg.Servers = nil
	for _, s := range opts.Servers {
		patient := *s
		patient.StartupTimeoutSeconds = cmp.Or(s.StartupTimeoutSeconds, opts.Timeout.Seconds())
		cfg.Servers = append(cfg.Servers, &patient)
	}
	pool := upstream.NewPool(&cfg, opts.Dirs, upstream.Options{})
	defer pool.Close()
	visits, catalogs, began := map[string]visit{}, map[string]*catalog.Catalog{}, time.Now()
	pool.FetchAll(ctx, func(l upstream.Listing) {
		visits[l.Server.Name()], catalogs[l.Server.Name()] = visit{l, time.Since(began)}, l.Catalog
	})
	var all []Check
	for _, s := range cfg.Servers {
		for _, check := range checkServer(s, visits[s.Name], opts.Dirs) {
			check.Server = s.Name
			all = append(all, check)
		}
	}
	return all, catalogs
}

// visit is what came of starting one server.
type visit struct {
	upstream.Listing
	took time.Duration
}

func checkServer(s *config.Server, v visit, dirs home.Dirs) []Check {
	switch {
	case s.Disabled:
		return []Check{skipped("handshake", "it is disabled")}
	case s.Held != "":
		return []Check{warning("handshake", "not started: "+s.Held, "settle that in the client, then run scrimp doctor again")}
	}
	x, err := s.Expand()
	if err != nil {
		return []Check{failed("variables", err.Error(), `correct "envFile", or the file that it names`)}
	}
	checks := []Check{checkVariables(x)}
	if v.Err != nil {
		return append(checks, diagnose(x, v.Err))
	}
	if !s.Remote() {
		checks = append(checks, passed("command", s.Command))
	}
	checks = append(checks, passed("handshake", describeServer(v)), checkEra(v.Catalog.Version))
	if s.Remote() {
		checks = append(checks, checkLogin(x, dirs))
	}
	return slices.Concat(checks, checkSchemas(v.Catalog.Tools), checkToolNames(s, v.Catalog))
}

func checkVariables(x *config.Expanded) Check {
	switch {
	case len(x.Missing) > 0:
		return failed("variables", "not set: "+strings.Join(x.Missing, ", "),
			"set each where the client or scrimp is started, or give it a default, as in ${NAME:-default}")
	case len(x.Values) == 0:
		return passed("variables", "none needed")
	}
	return passed("variables", "all set")
}

// diagnose says which step failed, and what mends it.
func diagnose(x *config.Expanded, err error) Check {
	failure, ok := errors.AsType[*upstream.Failure](err)
	if !ok {
		failure = &upstream.Failure{Reason: err.Error()}
	}
	check := failed("handshake", failure.Reason, "")
	check.Output = failure.Output
	switch needed, needsLogin := errors.AsType[*login.NeededError](err); {
	case needsLogin:
		check.Name, check.Detail, check.Fix = "login", "it needs a login", "run `"+needed.Command()+"`"
	case errors.Is(err, login.ErrHeadersRefused):
		check.Name, check.Fix = "login", "give it a token that is still valid, or remove the header and run `scrimp login`"
	case errors.Is(err, login.ErrHelper):
		check.Name, check.Fix = "login", `make "headersHelper" print a JSON object of headers within 10 s`
	case !x.Remote() && errors.Is(err, fs.ErrNotExist):
		check.Name, check.Fix = "command", `install the program, or put its full path in "command"`
		if strings.Contains(x.Command, " ") && len(x.Args) == 0 {
			check.Fix = `put only the program in "command", and its arguments in "args"`
		}
	case len(x.Missing) > 0:
		check.Fix = "set its variables first"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		check.Fix = `check the host in "url"; if your network has its own certificate authority, add it to the system's`
	case errors.As(err, new(*net.OpError)):
		check.Fix = `check "url", that the server is up, and HTTPS_PROXY if you need a proxy`
	case x.Remote():
		check.Fix = `check that "url" is the MCP endpoint, which often ends in /mcp, and that "type" fits it`
	default:
		check.Fix = `run its command in a terminal: it must stay up and speak MCP on stdin and stdout. Check "args", "env" and "cwd"`
	}
	return check
}

func describeServer(v visit) string {
	info := rawjson.AsObject(v.Catalog.Info)
	name := safetext.Cut(strings.TrimSpace(info.Text("name")+" "+info.Text("version")), 80)
	return fmt.Sprintf("%s answered in %v", cmp.Or(name, "it"), v.took.Round(time.Millisecond))
}

func checkEra(version string) Check {
	switch {
	case version == protocol.Modern:
		return passed("era", "modern, "+version)
	case protocol.IsLegacy(version):
		return passed("era", "legacy, "+version)
	}
	return warning("era", fmt.Sprintf("the unknown revision %q, taken as legacy", safetext.Cut(version, 40)), "upgrade the server if calls fail")
}

// checkLogin says how a server that answered was let in.
func checkLogin(x *config.Expanded, dirs home.Dirs) Check {
	switch status, err := login.StatusOf(x, dirs); {
	case err != nil:
		return warning("login", err.Error(), "run `scrimp login` again")
	case status != nil && status.Renewable:
		return passed("login", "logged in; the tokens are in "+status.Place)
	case status != nil:
		return passed("login", "logged in until the token expires; it is in "+status.Place)
	case len(x.Headers) > 0 || x.HeadersHelper != "":
		return passed("login", "its headers are accepted")
	}
	return passed("login", "none asked for")
}
