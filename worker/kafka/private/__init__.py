"""The one corner that builds on the private API of Faust and aiokafka, whose versions are pinned for it."""
