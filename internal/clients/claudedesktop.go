package clients

func claudeDesktop() *Client {
	return &Client{
		Name: "claude-desktop", Title: "Claude Desktop", InfoNames: []string{"claude-ai"}, NoShell: true,
		files: func(r *reading) []File {
			return []File{userFile("mcpServers", r.appData(), "Claude", "claude_desktop_config.json")}
		},
		server: (*fields).common,
	}
}
