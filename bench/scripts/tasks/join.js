const [issues, graph] = await Promise.all([tools.tracker.list_issues({}), tools.graph.read_graph({})]);
const incidents = new Set(graph.entities.filter((e) => e.entityType === "incident").map((e) => e.name));
return issues.filter((issue) => {
  const [, , state, thing] = issue.title.split(" ");
  return issue.state === "open" && incidents.has(`${thing}-${state}`);
}).map((issue) => issue.number);
