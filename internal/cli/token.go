package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"effort/internal/config"
	"effort/internal/door/gateway"
)

func newTokenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token NAME",
		Short: "Make an access token for a user of a team's gateway",
		Long: "Make an access token for a user of a team's gateway, and print it with the line that lets it in.\n" +
			"Nothing is saved: the token is shown once, and the gateway's config holds only its hash.",
		Example: "  effort token alice",
		Args:    cobra.ExactArgs(1),
	}
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		user, err := config.ParseUser(args[0])
		if err != nil {
			return usageErrorf("%w", err)
		}
		token, hash := config.NewToken()
		text := fmt.Sprintf(`Give %[1]s this token. It is not shown again.

  %[2]s

A client sends it as the header %[4]s, or has a base URL such as https://HOST%[5]sTOKEN.
Add this line under [tokens] in the config of every replica, and restart them:

  %[1]q = %[3]q
`, user, token, hash, gateway.TokenHeader, gateway.TokenPath)
		return printReport(cmd, map[string]string{"user": user, "token": token, "hash": hash}, text)
	}
	return withJSON(cmd)
}
