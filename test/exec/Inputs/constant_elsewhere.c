const int unknown = 5;
