const ids = ["tracker/list_issues", "chat/read_history", "graph/read_graph", "logs/read_log", "wiki/read_handbook", "admin/snapshot_page"];
const results = await Promise.all(ids.map((id) => call(id, {})));
return Object.fromEntries(ids.map((id, i) => [id, JSON.stringify(results[i]).split("retry_limit").length - 1]));
