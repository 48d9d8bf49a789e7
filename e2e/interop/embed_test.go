//go:build e2e

package interop

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"scrimp/internal/embed"
	"scrimp/internal/home"
	"scrimp/internal/rawjson"
	"scrimp/internal/testkit"
	"scrimp/internal/testkit/mock"
)

// embedModels are the default, a ModernBERT with byte pairs; an XLM-R with unigrams; and a BERT with word pieces.
var embedModels = []string{"granite-embedding-97m-multilingual-r2", "granite-embedding-107m-multilingual", "all-MiniLM-L6-v2"}

var embedTexts = []string{
	"", "x", "  open a pull request\n", "What's in ./config/settings.toml?  I'LL check, they've said",
	"getHTTPServer_v2(owner: string, labels?: string[]) => {\"id\":1234567890123456789}",
	"tabs\tand\r\nline ends\n\n  - a list\u00a0item", "🎯 Purpose: ship it 👩‍💻 ✓ — “quoted” … ﬁne ½ ｗｉｄｅ",
	"ادمج طلب السحب رقم ٦٤ في GitHub", "أَرْسِلْ الفَاتُـورَة إلى العميل؟", "在 GitHub 上找一些开源项目。", "来週の予定をカレンダーで見せて",
	"примени манифест ingress.yaml в кластере", "¿Qué reuniones tengo mañana? Größe, cafe\u0301, İstanbul'da",
	"파드 로그를 확인해줘", "आज की ताज़ा खबरें खोजो", "ค้นหาไฟล์ในโฟลเดอร์", "שלח הודעה לערוץ",
	strings.Repeat("9f3c2ab", 20),
	strings.Repeat("List the issues of a repository, newest first, with labels and milestones. ", 20),
}

func TestEmbeddingsAgreeWithSentenceTransformers(t *testing.T) {
	t.Parallel()
	s := testkit.NewSandbox(t)
	s.Env = append(s.Env, "HF_HUB_OFFLINE=1", "HF_HUB_DISABLE_TELEMETRY=1", "OMP_NUM_THREADS=1")
	script, _ := filepath.Abs(filepath.Join("testdata", "embeddings.py"))
	args := []string{script, strconv.Itoa(embed.MaxTokens)}
	for _, name := range embedModels {
		args = append(args, testkit.Tool(t, "models/"+name))
	}
	python := s.Command(testkit.Tool(t, "embeddings/bin/python"), args...)
	python.Stdin = strings.NewReader(testkit.JSON(embedTexts))
	out := s.Run(python)
	var wanted [][]struct {
		IDs    []int32   `json:"ids"`
		Vector []float32 `json:"vector"`
	}
	if err := rawjson.Unmarshal([]byte(out.Stdout), &wanted); err != nil {
		t.Fatal(err, out.Stderr)
	}
	for m, name := range embedModels {
		model, err := embed.Open(testkit.Tool(t, "models/"+name), home.In(s.Home))
		if err != nil {
			t.Fatal(err)
		}
		least := float32(1)
		for i, text := range embedTexts {
			want := wanted[m][i]
			if got := model.Tokens(text); !slices.Equal(got, want.IDs) {
				t.Errorf("%s: %q gives the tokens\n%v, want\n%v", name, text, got, want.IDs)
			}
			vector, err := model.Embed(text)
			var cosine float32
			for j, v := range vector {
				cosine += v * want.Vector[j]
			}
			if least = min(least, cosine); cosine < 0.99 {
				t.Errorf("%s: %q has cosine %.4f (%v)", name, text, cosine, err)
			}
		}
		model.Close()
		t.Logf("%s: the least cosine is %.5f", name, least)
	}
}

func TestDefaultModelFindsByMeaning(t *testing.T) {
	t.Parallel()
	s := testkit.NewSandbox(t)
	s.Config("", s.Mock("home", mock.Spec{Tools: []mock.Tool{
		{Name: "forecast", Description: "Get the weather for a city."},
		{Name: "play", Description: "Start a song on the speakers."},
		{Name: "transfer", Description: "Move money between bank accounts."},
		{Name: "lights", Description: "Turn a lamp on or off."},
	}}))
	out := s.Scrimp("model", "pull", testkit.Tool(t, "models/"+embedModels[0]), "--json")
	for _, file := range embed.Default().Files {
		if !strings.Contains(out.Stdout, file.SHA256) {
			t.Fatalf("%s is not the file whose hash is built in: %+v", file.Name, out)
		}
	}
	for query, want := range map[string]string{"will it rain?": "home/forecast", "أطفئ المصباح": "home/lights", "음악 틀어줘": "home/play"} {
		if out := s.Scrimp("search", query); !strings.HasPrefix(out.Stdout, want) {
			t.Errorf("%s: want %s, got %+v", query, want, out)
		}
	}
}
