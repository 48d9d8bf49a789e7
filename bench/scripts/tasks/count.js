const counts = {};
for (const issue of await tools.tracker.list_issues({}))
  if (issue.state === "open")
    for (const label of issue.labels) counts[label.name] = (counts[label.name] ?? 0) + 1;
return counts;
