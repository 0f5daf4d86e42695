package document

// Copy returns a deep copy of a value. Unlike Kubernetes' own, it takes the
// int and []string that Go code is apt to put in a map.
func Copy[T any](value T) T {
	var copied any
	switch v := any(value).(type) {
	case map[string]any:
		copied = copyMap(v)
	case map[string]string:
		copied = copyMap(v)
	case []any:
		copied = copyList(v)
	case []string:
		copied = copyList(v)
	case []map[string]any:
		copied = copyList(v)
	default:
		return value
	}
	return copied.(T)
}

func copyMap[T any](fields map[string]T) map[string]T {
	if fields == nil {
		return nil
	}
	copied := make(map[string]T, len(fields))
	for key, value := range fields {
		copied[key] = Copy(value)
	}
	return copied
}

func copyList[T any](list []T) []T {
	if list == nil {
		return nil
	}
	copied := make([]T, len(list))
	for i, element := range list {
		copied[i] = Copy(element)
	}
	return copied
}
