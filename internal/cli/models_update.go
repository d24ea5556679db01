package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/ulikunitz/xz"

	"effort/internal/app"
	"effort/internal/catalog"
	"effort/internal/config"
	"effort/internal/support/atomicfile"
	"effort/internal/support/redact"
	"effort/internal/view/report"
)

const (
	modelsDev          = "https://models.dev/api.json"
	maxModelSource     = 32 << 20
	modelSourceTimeout = time.Minute
)

func newModelsUpdateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "update [SOURCE]",
		Short: "Take new models and prices from models.dev, or from a file or URL in its format",
		Long: "Take new models and prices from " + modelsDev + ", or from a file or URL in that format, which may end in .xz.\n" +
			"A bad source changes nothing, and an older one undoes nothing. Your config still wins. Running agents read the config again.",
		Example: "  effort models update\n  effort models update api.json",
		Args:    cobra.MaximumNArgs(1),
	}
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		// The config is not loaded: it may name a model that only this update brings.
		settings, err := configInput(cmd)
		if err != nil {
			return err
		}
		source := append(args, modelsDev)[0]
		found, err := readModelSource(cmd.Context(), source)
		if err != nil {
			return fmt.Errorf("nothing changed, because %q cannot be used: %w: give a file or URL like %s", redact.Text(source), err, modelsDev)
		}
		// An update that cannot be read is replaced.
		saved, unreadable := config.ReadModelUpdate(settings.Paths)
		next, merged := saved.Merge(found, time.Now())
		if len(merged.Added)+len(merged.Changed) > 0 || next.Date != saved.Date || unreadable != nil {
			if err := saveModelUpdate(settings.Paths, next); err != nil {
				return err
			}
		}
		return printReport(cmd, merged, report.ModelsMerged(merged))
	}
	return withJSON(cmd)
}

func saveModelUpdate(paths config.Paths, update catalog.Update) error {
	text, err := json.Marshal(update)
	if err == nil {
		err = atomicfile.Write(paths.ModelUpdate(), text)
	}
	if err != nil {
		return fmt.Errorf("nothing changed, because the update cannot be saved: %w: make that folder writable", err)
	}
	return app.AskForReload(paths)
}

func readModelSource(ctx context.Context, source string) (catalog.Update, error) {
	ctx, cancel := context.WithTimeout(ctx, modelSourceTimeout)
	defer cancel()
	body, name, err := openModelSource(ctx, source)
	if err != nil {
		return catalog.Update{}, err
	}
	defer body.Close()
	content, err := unpackedText(name, body)
	if err != nil {
		return catalog.Update{}, err
	}
	text, err := io.ReadAll(io.LimitReader(content, maxModelSource+1))
	switch {
	case err != nil:
		return catalog.Update{}, err
	case len(text) > maxModelSource:
		return catalog.Update{}, fmt.Errorf("it is over %d MiB", maxModelSource>>20)
	}
	return catalog.ParseModelsDev(text, time.Now())
}

// openModelSource also returns the file's name. Its errors leave the source out, since a URL can hold a password.
func openModelSource(ctx context.Context, source string) (body io.ReadCloser, name string, err error) {
	address, err := url.Parse(strings.TrimSpace(source))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		file, err := os.Open(source)
		if pathErr, is := errors.AsType[*fs.PathError](err); is {
			err = pathErr.Err
		}
		return file, source, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, "", err
	}
	response, err := http.DefaultClient.Do(request)
	if urlErr, is := errors.AsType[*url.Error](err); is {
		err = urlErr.Err
	}
	if err != nil {
		return nil, "", err
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, "", fmt.Errorf("the server answered with status %d", response.StatusCode)
	}
	return response.Body, address.Path, nil
}

// unpackedText is asText for a file whose name may end in .xz.
func unpackedText(name string, content io.Reader) (_ io.Reader, err error) {
	if strings.HasSuffix(strings.ToLower(name), ".xz") {
		content, err = xz.NewReader(content)
	}
	return asText(content), err
}
