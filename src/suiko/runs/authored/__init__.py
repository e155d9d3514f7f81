"""The search on a draft that a person or a model wrote: it corrects their slips, and changes only what it must."""
