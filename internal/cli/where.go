package cli

func (r *request) addConditionFlags(section) {}
