package cli

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"scrimp/internal/demo"
	"scrimp/internal/demo/sample"
)

func init() { register(newDemoCommand) }

type demoOptions struct {
	json, printConfig bool
	sample            string
}

func newDemoCommand() *cobra.Command {
	var o demoOptions
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "See the whole story on sample servers",
		Long: `Audit, defer, search, call, cap, slim and script, on sample servers that are
part of the binary. It needs no config, network or other program, reads none
of your files, and leaves none behind.`,
		Example: `  scrimp demo
  scrimp demo --print-config > samples.json && scrimp tools --config samples.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	cmd.Flags().BoolVar(&o.json, "json", false, "print each step's tokens as JSON")
	cmd.Flags().BoolVar(&o.printConfig, "print-config", false, "print a config of the sample servers, to try other commands on")
	cmd.Flags().StringVar(&o.sample, demo.SampleFlag, "", "be the sample `SERVER` of that name, on stdin and stdout")
	cmd.MarkFlagsMutuallyExclusive("json", "print-config", demo.SampleFlag)
	return cmd
}

func (o *demoOptions) run(ctx context.Context) error {
	switch {
	case o.sample != "":
		return serveSample(ctx, o.sample)
	case o.printConfig:
		text, err := demo.Config()
		if err != nil {
			return err
		}
		return printJSON(os.Stdout, text)
	case o.json:
		report, err := demo.Run(ctx, io.Discard)
		if err != nil {
			return err
		}
		return printJSON(os.Stdout, report)
	}
	_, err := demo.Run(ctx, os.Stdout)
	return err
}

func serveSample(ctx context.Context, name string) error {
	for _, s := range sample.Servers() {
		if s.Name == name {
			_, err := until(ctx, func() ([]byte, error) { return nil, s.Serve(os.Stdin, os.Stdout) })
			return err
		}
	}
	return usagef("there is no sample server %q: --print-config names them", name)
}
