"""How a server's tool call reaches an answer: on a thread, from the store with an audit, or from another radlayer."""
