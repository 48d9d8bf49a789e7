package login

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/sync/singleflight"

	"scrimp/internal/safetext"
)

// issuerTimeout is the longest that one request to an authorization server takes.
const issuerTimeout = 30 * time.Second

// tokens gives a server's access token, and refreshes it when it is due.
type tokens struct {
	vault        vault
	clientSecret string // from the config, which stays its only home
	cached       atomic.Pointer[snapshot]
	loading      singleflight.Group
}

// snapshot is a grant, or nil, and the file that it was read from.
type snapshot struct {
	file  fs.FileInfo
	grant *grant
}

// get returns an access token, or "" when nobody is logged in. It returns
// the rejected one only if there is no way to another.
func (t *tokens) get(ctx context.Context, rejected string) (string, error) {
	// The file is looked at for every request, so a login or a logout in another process counts at once.
	file, err := os.Stat(t.vault.path)
	if err != nil {
		return "", nil
	}
	if s := t.cached.Load(); s != nil && os.SameFile(s.file, file) && s.file.ModTime().Equal(file.ModTime()) && !s.grant.due(rejected) {
		return s.grant.token(), nil
	}
	return share(ctx, &t.loading, rejected, func() (token string, err error) {
		err = t.vault.locked(func() error {
			g, err := t.load(rejected)
			if file, statErr := os.Stat(t.vault.path); err == nil && statErr == nil {
				t.cached.Store(&snapshot{file, g})
			}
			token = g.token()
			return err
		})
		return token, err
	})
}

// load reads the grant, which another process may just have refreshed, and
// refreshes it only if it is still due. The caller holds the lock.
func (t *tokens) load(rejected string) (*grant, error) {
	r, err := t.vault.read()
	if err != nil {
		return nil, err
	}
	if !r.Grant.due(rejected) {
		return r.Grant, nil
	}
	switch err := r.Grant.refresh(t.clientSecret); {
	case errors.Is(err, errGrantEnded):
		r.Grant = nil // so that nobody presents it again
	case err != nil && r.Grant.AccessToken == rejected:
		return nil, err
	case err != nil: // the token may have some life left, and a 401 brings another try
		r.Grant.RenewAt = time.Now().Add(issuerTimeout)
		return r.Grant, nil
	}
	return r.Grant, t.vault.write(r)
}

func (g *grant) token() string {
	if g == nil {
		return ""
	}
	return g.AccessToken
}

// due reports whether the grant should and can be refreshed.
func (g *grant) due(rejected string) bool {
	return g != nil && g.RefreshToken != "" && (g.AccessToken == rejected || g.expired())
}

func (g *grant) expired() bool { return !g.RenewAt.IsZero() && time.Now().After(g.RenewAt) }

var errGrantEnded = errors.New("the authorization server has ended the login")

// refresh takes no context: to give up halfway would lose a single-use token.
func (g *grant) refresh(configuredSecret string) error {
	client := &http.Client{Transport: pool(), Timeout: issuerTimeout, CheckRedirect: stayOnOrigin}
	// oauth2.Config cannot name the resource in a refresh, which MCP requires. This type posts any grant.
	request := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: cmp.Or(g.ClientSecret, configuredSecret), TokenURL: g.TokenURL, AuthStyle: g.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.RefreshToken}, "resource": {g.Resource}},
	}
	if request.ClientSecret == "" { // else the library tries two styles, and presents the token twice
		request.AuthStyle = oauth2.AuthStyleInParams
	}
	token, err := request.Token(context.WithValue(context.Background(), oauth2.HTTPClient, client))
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if status := refused.Response.StatusCode; refused.ErrorCode == "invalid_grant" || status == http.StatusBadRequest || status == http.StatusUnauthorized {
			return errGrantEnded
		}
		err = issuerRefusal(refused)
	}
	if err != nil {
		return fmt.Errorf("its login cannot be refreshed just now: %w", err)
	}
	g.take(token)
	return nil
}

// issuerRefusal leaves out the answer's body, which may quote what was sent.
func issuerRefusal(e *oauth2.RetrieveError) error {
	return errors.New(safetext.Cut(safetext.Line("the authorization server answered "+e.Response.Status+" "+e.ErrorCode), 200))
}

// take puts an issuer's answer in the grant. What the answer leaves out stays.
func (g *grant) take(token *oauth2.Token) {
	g.AccessToken, g.RefreshToken, g.RenewAt = token.AccessToken, cmp.Or(token.RefreshToken, g.RefreshToken), time.Time{}
	if !token.Expiry.IsZero() {
		g.RenewAt = token.Expiry.Add(-min(time.Minute, time.Until(token.Expiry)/10))
	}
	if scope, _ := token.Extra("scope").(string); scope != "" {
		g.Scopes = strings.Fields(scope)
	}
}
