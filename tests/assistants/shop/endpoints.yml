# Using any of these would fail: the classes do not exist and the variable is not set.
tracker_store:
  type: absent.TrackerStore
  password: ${SHOP_DATABASE_PASSWORD}
lock_store:
  type: absent.LockStore
event_broker:
  type: absent.Broker
