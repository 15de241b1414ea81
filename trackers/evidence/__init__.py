"""The default tracker."""
