const { content } = await tools.wiki.read_handbook({});
return await tools.archive.save_document({ text: content });
