package upstream

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"scrimp/internal/catalog"
	"scrimp/internal/config"
	"scrimp/internal/home"
	"scrimp/internal/rawjson"
	"scrimp/internal/safetext"
)

// A cached catalog is the line "scrimp catalog 1 CRC32" and then the catalog's
// JSON, with "legacyOnly" and each tool's "tokens" beside its lists. A file of
// another version, or with a wrong sum, is fetched anew.
//
// A secret that the server repeats in its catalog is stored as its number
// between two 0x01 bytes, and put back from the config on reading.
const (
	cacheHeader  = "scrimp catalog 1 %08x\n"
	cacheKind    = "catalog"
	cacheKeepFor = 90 * 24 * time.Hour
	sharedWait   = 2 * time.Second
)

type cacheEntry struct {
	catalog    *catalog.Catalog
	legacyOnly bool
}

// cacheFile is where the catalog of one server's configuration is kept.
type cacheFile struct {
	server  string
	key     string
	path    string
	shared  Documents
	secrets func() safetext.Secrets
}

func newCacheFile(p *Pool, entry *config.Server) *cacheFile {
	x, _ := entry.Expand() // the fault shows when the server starts
	key := cacheKey(x)
	return &cacheFile{
		server:  entry.Name,
		key:     key,
		path:    filepath.Join(p.dirs.Cache, "catalogs", key),
		shared:  p.opts.Shared,
		secrets: sync.OnceValue(func() safetext.Secrets { return x.OwnSecrets().LongestFirst() }),
	}
}

// cacheKey covers all that decides which program runs, and as whom. That
// takes in every secret, so a secret's number means the same to writer and reader.
func cacheKey(x *config.Expanded) string {
	identity := struct {
		Command, Folder, URL, Helper, Client, Secret, EnvFile string
		Args                                                  []string
		Env                                                   config.Env
		Headers                                               map[string]string
	}{x.Command, x.Cwd, x.URL, x.HeadersHelper, x.OAuth.ClientID, x.OAuth.ClientSecret, x.EnvFile, x.Args, x.Env, x.Headers}
	// "node server.js" is another server in each folder; "npx some-package" is the same everywhere.
	if slices.ContainsFunc(append([]string{x.Command}, x.Args...), func(arg string) bool {
		if arg == "" || filepath.IsAbs(arg) {
			return false
		}
		_, err := os.Stat(filepath.Join(x.Cwd, arg))
		return err == nil
	}) || x.Cwd != "" {
		identity.Folder, _ = filepath.Abs(x.Cwd)
	}
	sum := sha256.Sum256(rawjson.Marshal(identity))
	return hex.EncodeToString(sum[:16])
}

func (f *cacheFile) read() *cacheEntry {
	data, _ := os.ReadFile(f.path)
	return f.decode(data)
}

// readAnywhere also finds what another process or replica has fetched meanwhile.
func (f *cacheFile) readAnywhere(ctx context.Context) *cacheEntry {
	if entry := f.read(); entry != nil || f.shared == nil {
		return entry
	}
	ctx, cancel := context.WithTimeout(ctx, sharedWait)
	defer cancel()
	data, _ := f.shared.Get(ctx, cacheKind, f.key)
	return f.decode(data)
}

func (f *cacheFile) decode(data []byte) *cacheEntry {
	body := data[bytes.IndexByte(data, '\n')+1:]
	if !bytes.HasPrefix(data, fmt.Appendf(nil, cacheHeader, crc32.ChecksumIEEE(body))) {
		return nil
	}
	if bytes.IndexByte(body, 1) >= 0 {
		body = f.swapSecrets(body, func(text, mark string) (string, string) { return mark, text })
	}
	fields, err := rawjson.ParseObject(body)
	if err != nil {
		return nil
	}
	c := catalog.FromFields(f.server, fields)
	var counts []int
	if rawjson.Unmarshal(fields.Get("tokens"), &counts) != nil || len(counts) != len(c.Tools) {
		return nil
	}
	for i, tool := range c.Tools {
		tool.Tokens = counts[i]
	}
	return &cacheEntry{c, fields.True("legacyOnly")}
}

func (f *cacheFile) swapSecrets(body []byte, pair func(text, mark string) (from, to string)) []byte {
	var pairs []string
	for i, secret := range f.secrets() {
		from, to := pair(secret.Text, fmt.Sprintf("\x01%d\x01", i))
		pairs = append(pairs, from, to)
	}
	return []byte(strings.NewReplacer(pairs...).Replace(string(body)))
}

func (f *cacheFile) write(entry cacheEntry) error {
	counts := make([]int, len(entry.catalog.Tools))
	for i, tool := range entry.catalog.Tools {
		counts[i] = tool.Tokens
	}
	body := []byte(rawjson.AsObject(entry.catalog.JSON()).
		With("legacyOnly", rawjson.Bool(entry.legacyOnly)).With("tokens", rawjson.Marshal(counts)).JSON())
	if slices.ContainsFunc(f.secrets(), func(s safetext.Secret) bool { return bytes.Contains(body, []byte(s.Text)) }) {
		body = f.swapSecrets(body, func(text, mark string) (string, string) { return text, mark })
	}
	data := append(fmt.Appendf(nil, cacheHeader, crc32.ChecksumIEEE(body)), body...)
	if f.shared != nil {
		ctx, cancel := context.WithTimeout(context.Background(), sharedWait)
		defer cancel()
		_ = f.shared.Put(ctx, cacheKind, f.key, data) // another replica can ask the server itself
	}
	if _, err := os.Stat(f.path); err != nil {
		home.Prune(filepath.Dir(f.path), cacheKeepFor)
	}
	return home.WriteCache(f.path, data)
}
