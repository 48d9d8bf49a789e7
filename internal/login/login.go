package login

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"scrimp/internal/config"
	"scrimp/internal/home"
	"scrimp/internal/safetext"
	"scrimp/internal/version"
)

// Login gets the user's consent and stores the tokens. An earlier login stays
// as it was unless this one succeeds.
func Login(ctx context.Context, server *config.Expanded, dirs home.Dirs, user User) error {
	t := newTransport(server, dirs)
	f := &flow{server: server, vault: t.tokens.vault}
	t.tokens = nil // the server says what it wants only to a stranger
	var err error
	if f.before, err = f.vault.readFile(); err != nil {
		return err
	}
	if f.probe, err = t.probe(ctx); err != nil {
		return t.secrets.redact(err)
	}
	if f.redirect, err = listenForRedirect(server.OAuth.CallbackPort, user); err != nil {
		return err
	}
	defer f.redirect.close()
	handler, err := auth.NewAuthorizationCodeHandler(f.config())
	if err != nil {
		return fmt.Errorf(`its "oauth" settings: %w`, err)
	}
	refusal := &http.Response{StatusCode: http.StatusUnauthorized, Header: f.probe.header, Body: http.NoBody}
	if err := handler.Authorize(ctx, &http.Request{URL: f.probe.resource}, refusal); err != nil {
		t.secrets.add(server.OAuth.ClientSecret)
		return t.secrets.redact(f.explain(err))
	}
	return nil
}

// flow is one login: what the SDK's handler needs, and what it finds on the way.
type flow struct {
	server   *config.Expanded
	vault    vault
	before   *record
	probe    *probe
	redirect *redirect
	consent  *url.URL // the page that the user was sent to
}

// config offers each kind of client that the user has. The handler takes the
// first that the issuer supports: a metadata document, an id, a registration.
func (f *flow) config() *auth.AuthorizationCodeHandlerConfig {
	c := &auth.AuthorizationCodeHandlerConfig{
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName:              "scrimp",
			SoftwareVersion:         version.Version,
			RedirectURIs:            []string{f.redirect.url},
			GrantTypes:              []string{"authorization_code", "refresh_token"},
			ResponseTypes:           []string{"code"},
			TokenEndpointAuthMethod: "none",
		}},
		RedirectURL:              f.redirect.url,
		RequestRefreshToken:      true,
		AcceptUnadvertisedIss:    true, // it must still match
		ScopeFilter:              f.scopes,
		AuthorizationCodeFetcher: f.askConsent,
		NewTokenSource:           f.store,
		Client:                   &http.Client{Timeout: issuerTimeout},
	}
	// Left to itself, the SDK follows no server's metadata into a private
	// network. A server that is in one has its issuer there too.
	if f.probe.private {
		c.Client.Transport = pool()
	}
	own := f.server.OAuth
	if own.ClientMetadataURL != "" {
		c.ClientIDMetadataDocumentConfig = &auth.ClientIDMetadataDocumentConfig{URL: own.ClientMetadataURL}
	}
	if own.ClientID != "" {
		c.PreregisteredClient = &oauthex.ClientCredentials{ClientID: own.ClientID}
		if own.ClientSecret != "" {
			c.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: own.ClientSecret}
		}
	}
	return c
}

// scopes chooses what to ask for. A step up keeps all that was granted before.
func (f *flow) scopes(named []string) []string {
	switch {
	case len(f.server.OAuth.Scopes) > 0:
		named = f.server.OAuth.Scopes
	case !f.probe.challenged && len(f.before.Wanted) > 0: // a challenge counts for more than the server's whole list
		named = nil
	}
	if len(f.before.Wanted) > 0 {
		if r, err := f.vault.read(); err == nil && r.Grant != nil {
			return union(named, f.before.Wanted, r.Grant.Scopes)
		}
	}
	return union(named, f.before.Wanted)
}

func (f *flow) askConsent(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
	page, err := url.Parse(args.URL)
	if err != nil || page.Scheme != "https" && page.Scheme != "http" {
		return nil, errors.New("the authorization server's login page is not a web address")
	}
	// A client's secret belongs to one issuer, and the server alone says which is asked.
	if id := f.server.OAuth.ClientID; id != "" && id == f.before.ClientID && page.Host != f.before.Issuer {
		return nil, fmt.Errorf("its client id is of %s, but the server now names %s: if that is right, log out and in again", f.before.Issuer, page.Host)
	}
	f.consent = page
	return f.redirect.await(ctx, page)
}

func (f *flow) store(_ context.Context, client *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
	g := &grant{
		Scopes: union(client.Scopes), Resource: f.consent.Query().Get("resource"),
		TokenURL: client.Endpoint.TokenURL, AuthStyle: client.Endpoint.AuthStyle, ClientID: client.ClientID,
	}
	if client.ClientID != f.server.OAuth.ClientID {
		g.ClientSecret = client.ClientSecret
	}
	g.take(token)
	r := &record{Issuer: f.consent.Host, ClientID: f.server.OAuth.ClientID, InKeyring: hasKeyring(), Grant: g}
	return oauth2.StaticTokenSource(token), f.vault.locked(func() error { return f.vault.write(r) })
}

// explain adds what to do. The SDK tells its failures apart by their text alone.
func (f *flow) explain(err error) error {
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return fmt.Errorf("the code was not accepted: %w", issuerRefusal(refused))
	}
	text := safetext.Cut(safetext.Line(err.Error()), 400)
	switch {
	case f.consent == nil && !f.probe.challenged && strings.Contains(text, "status 404"):
		return errors.New("the server asks for no login, and names no authorization server")
	case strings.Contains(text, "failed to register client"), strings.Contains(text, "no configured client registration"):
		return fmt.Errorf(`its authorization server does not let scrimp register itself (%s).
Register a client of your own there, with the redirect URI http://localhost:PORT/callback, and add
  "oauth": {"clientId": "…", "clientSecret": "…", "callbackPort": PORT}
to the server's entry. If it admits only certain clients, leave this server connected to yours directly`, text)
	case strings.Contains(text, "none was received"):
		return fmt.Errorf("%s: when you paste, paste the whole address", text)
	}
	return err
}
