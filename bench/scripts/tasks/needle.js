const { content } = await tools.logs.read_log({});
return content.split("\n").filter((line) => line.includes(" ERROR "));
