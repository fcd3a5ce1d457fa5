// Package oauth logs in to MCP servers, and keeps and renews their tokens.
// The protocol is the official SDK's and x/oauth2's; this is the store, and the user's part.
package oauth

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/deepseek/deepseek/core/base/atomicfile"
	"github.com/deepseek/deepseek/core/base/envproxy"
	"github.com/deepseek/deepseek/core/base/text"
)

const (
	format = 1
	// requestTime is what an authorisation server gets to answer in.
	requestTime = 30 * time.Second
)

// A Store is a folder with a file for each login, named by a hash of the server's whole URL: a token is
// never found for another. Several processes may share it, and it is safe for concurrent use.
type Store struct {
	Dir string

	scan    sync.Once
	mu      sync.Mutex
	secrets []string
}

// A login is what a file holds.
type login struct {
	Version  int    `json:"version"`
	Resource string `json:"resource"` // as the server names itself

	TokenURL     string           `json:"tokenUrl"`
	AuthStyle    oauth2.AuthStyle `json:"authStyle"`
	ClientID     string           `json:"clientId"`
	ClientSecret string           `json:"clientSecret,omitzero"`
	Scopes       []string         `json:"scopes,omitzero"`

	AccessToken  string    `json:"accessToken"`
	RefreshToken string    `json:"refreshToken,omitzero"`
	Expiry       time.Time `json:"expiry,omitzero"`
}

func (l *login) take(token *oauth2.Token) {
	l.AccessToken = token.AccessToken
	l.RefreshToken = token.RefreshToken
	l.Expiry = token.Expiry
}

// serves reports whether the access token is worth sending. One that cannot be renewed is, until it is refused.
func (l *login) serves(refused string) bool {
	token := oauth2.Token{AccessToken: l.AccessToken, Expiry: l.Expiry}
	return l.AccessToken != refused && (token.Valid() || l.RefreshToken == "")
}

func (s *Store) path(serverURL string) string {
	return filepath.Join(s.Dir, fmt.Sprintf("login-%.16x.json", sha256.Sum256([]byte(serverURL))))
}

// Token returns the access token for a server, or "" if it takes a login to get one.
// It renews one that has expired, or that the server has refused.
func (s *Store) Token(ctx context.Context, serverURL, refused string) (string, error) {
	path := s.path(serverURL)
	l, err := s.read(path)
	if err == nil && l != nil && !l.serves(refused) {
		l, err = s.renew(ctx, path, refused)
	}
	if err != nil || l == nil {
		return "", err
	}
	return l.AccessToken, nil
}

// renew lets one process at a time do so, as a refresh token may be good for only one use.
func (s *Store) renew(ctx context.Context, path, refused string) (*login, error) {
	unlock, err := lock(ctx, path)
	if err != nil {
		return nil, err
	}
	defer unlock()
	l, err := s.read(path)
	switch {
	case err != nil || l == nil || l.serves(refused): // Another has been quicker.
		return l, err
	case l.RefreshToken == "":
		return nil, nil
	}
	token, err := l.refresh(context.WithoutCancel(ctx)) // Once it is spent, its successor must be saved.
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		if status := refusal.Response.StatusCode; status < 500 && status != http.StatusTooManyRequests {
			return nil, nil
		}
		err = errors.New(refusal.Response.Status) // Its body may quote the token.
	}
	if err != nil {
		return nil, fmt.Errorf("its login could not be renewed just now: %w", err)
	}
	l.take(token)
	return l, s.write(path, l)
}

// refresh goes through clientcredentials, as only that can add the resource, which MCP requires.
func (l *login) refresh(ctx context.Context) (*oauth2.Token, error) {
	client := &http.Client{
		Transport: &http.Transport{Proxy: envproxy.For, DisableKeepAlives: true}, Timeout: requestTime,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	config := clientcredentials.Config{
		ClientID: l.ClientID, ClientSecret: l.ClientSecret, TokenURL: l.TokenURL, AuthStyle: l.AuthStyle,
		EndpointParams: url.Values{
			"grant_type": {"refresh_token"}, "refresh_token": {l.RefreshToken}, "resource": {l.Resource},
		},
	}
	return config.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
}

// Logout forgets a server's tokens, and reports whether there were any.
func (s *Store) Logout(ctx context.Context, serverURL string) (found bool, err error) {
	path := s.path(serverURL)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	unlock, err := lock(ctx, path) // A renewal under way would bring them back.
	if err != nil {
		return true, err
	}
	defer unlock()
	return true, os.Remove(path)
}

// Secrets returns the tokens that were stored when it was first called, and all that this process has met.
func (s *Store) Secrets() []string {
	s.scan.Do(func() {
		entries, _ := os.ReadDir(s.Dir) // What we cannot read, a tool cannot.
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), ".json") {
				_, _ = s.read(filepath.Join(s.Dir, entry.Name()))
			}
		}
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clip(s.secrets)
}

func (s *Store) noteSecrets(l *login) {
	const shortest = 12 // A shorter one would match by chance.
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, secret := range []string{l.AccessToken, l.RefreshToken, l.ClientSecret} {
		if len(secret) >= shortest && !slices.Contains(s.secrets, secret) {
			s.secrets = append(s.secrets, secret)
		}
	}
}

func lock(ctx context.Context, path string) (unlock func(), err error) {
	return atomicfile.Lock(ctx, strings.TrimSuffix(path, ".json")+".flock", func() {})
}

// read returns nil for a file that is missing or damaged, which a new login replaces.
func (s *Store) read(path string) (*login, error) {
	content, err := text.ReadRegular(path, 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read its login in %s: %w", path, text.Cause(err))
	}
	l := &login{}
	damaged := json.Unmarshal([]byte(content), l) != nil || l.AccessToken == ""
	if l.Version > format {
		const later = "%s has version %d, and this release reads only %d; upgrade, or log out and in again"
		return nil, fmt.Errorf(later, path, l.Version, format)
	}
	if damaged {
		return nil, nil
	}
	s.noteSecrets(l)
	return l, nil
}

// write needs the file's lock.
func (s *Store) write(path string, l *login) error {
	s.noteSecrets(l)
	l.Version = format
	encoded, err := json.Marshal(l, jsontext.WithIndent("  "))
	if err == nil {
		_ = os.Chmod(path, 0o600) // A file keeps its mode when it is replaced. There may be none yet.
		err = atomicfile.Save(path, append(encoded, '\n'))
	}
	if err != nil {
		return fmt.Errorf("cannot save its login in %s: %w", s.Dir, text.Cause(err))
	}
	return nil
}
